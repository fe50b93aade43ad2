package main

import (
	"errors"
	"io"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/model/predict"
	"github.com/warmchain/warmchain/internal/output"
)

type predictFlags struct {
	data           warmchain.Table
	options        warmchain.PredictOptions
	quantiles, out string
}

func newPredictCommand() *cobra.Command {
	var f predictFlags
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Write one CSV row of predictions for each row of a table",
		Long: `Write one CSV row of predictions for each row of a table, in order and as the rows arrive.
MODEL is a run folder or a model file. DATA is a path, or - for standard input.`,
		Example: `  warmchain predict run new.csv --keep id
  warmchain predict run new.csv --quantiles 0.025,0.975 --out predictions.csv`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1]) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Keep, "keep", nil, "input `columns` to copy to the output")
	flags.StringVar(&f.quantiles, "quantiles", "0.05,0.5,0.95", "`levels` between 0 and 1, or none")
	flags.IntVar(&f.options.Samples, "samples", 0, "add the network's mean under this `number` of draws")
	flags.StringVar(&f.out, "out", "", "write to this `file`, which is replaced only on success")
	addTableFlags(cmd, &f.data, &f.options.Threads)
	return cmd
}

func (f *predictFlags) run(cmd *cobra.Command, modelPath, dataPath string) (err error) {
	if f.options.Quantiles, err = predict.ParseQuantiles(f.quantiles); err != nil {
		return err
	}
	model, err := openModel(cmd, modelPath)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("quantiles") && len(model.Describe().Classes) > 0 {
		notify(cmd, "note: --quantiles has no effect, as the model is a classifier")
	}
	write := func(w io.Writer) error {
		return model.PredictCSV(cmd.Context(), w, tableAt(cmd, dataPath, f.data), f.options)
	}
	// A reader that has seen enough, as head does, is no failure.
	signal.Ignore(syscall.SIGPIPE)
	if f.out == "" || f.out == "-" {
		err = write(cmd.OutOrStdout())
	} else {
		sources := output.Sources{Paths: []string{modelPath, dataPath}}
		if dataPath == "-" {
			sources = output.Sources{Paths: []string{modelPath}, Stream: cmd.InOrStdin()}
		}
		err = sources.Write(f.out, write)
	}
	if isClosedPipe(err) {
		return nil
	}
	return err
}

func isClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // as Windows numbers them
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
