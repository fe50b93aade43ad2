package main

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/report"
)

func newReportCommand() *cobra.Command {
	var out string
	var threads int
	cmd := &cobra.Command{
		Use:   "report RUN --out FILE.html",
		Short: "Write one self-contained page about a run or a study",
		Long: `Write one self-contained page about a run or a study, finished or not: its verdict and scores,
predictions, calibration, candidates, chains, feature effects and time.

If the name ends in .png, the file is one picture of three of a run's figures.`,
		Example: `  warmchain report run --out run.html
  warmchain report run --out run.png`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				return fault.Input("--out is missing: name the file to write, such as report.html")
			}
			run, err := openRun(cmd, args[0])
			if err != nil {
				return err
			}
			write := report.HTML
			if strings.EqualFold(filepath.Ext(out), ".png") {
				write = report.PNG
			}
			return writeBeside(cmd, args[0], out, func(w io.Writer) error {
				return write(cmd.Context(), w, run, model.Threads(threads))
			})
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `file` to write, which is replaced only on success")
	addThreadsFlag(cmd, &threads)
	return cmd
}
