package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/speed"
)

const (
	// benchMaxValues bounds the generated table at 2 GB; the kernel keeps a second copy.
	benchMaxValues  = 1 << 29
	benchMaxThreads = 1024
)

type benchFlags struct {
	rows, features, threads        int
	hidden, activation, likelihood string
	kernels                        []string
	duration                       time.Duration
	json, usual                    bool
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time the log-posterior gradient beside this processor's peak",
		Long: `Time the log-posterior gradient that the samplers call, on generated rows.

The peak is measured in the same process and on as many threads, with independent chains of
fused multiply-adds. Both figures are medians of alternating rounds.`,
		Example: `  warmchain bench
  warmchain bench --default --rows 4000
  warmchain bench --default --rows 4000 --kernel all
  warmchain bench --rows 30730 --features 9 --hidden 64,64 --threads 2 --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.IntVar(&f.rows, "rows", 11379, "rows of data")
	flags.IntVar(&f.features, "features", 12, "inputs of the network")
	flags.StringVar(&f.hidden, "hidden", "16,16", "widths of the hidden layers, or none")
	flags.StringVar(&f.activation, "activation", "relu", "relu, tanh, silu or cubic-silu")
	flags.StringVar(&f.likelihood, "likelihood", "gaussian", "one of fit's, or categorical (three classes)")
	flags.BoolVar(&f.usual, "default", false, "time the model that fit chooses for so many rows and numbers, with its curves and prior")
	flags.IntVar(&f.threads, "threads", 1, "threads that share one gradient")
	flags.StringSliceVar(&f.kernels, "kernel", nil, "`names` of kernels to time in turns, or all (default: the one in use)")
	flags.DurationVar(&f.duration, "duration", 1500*time.Millisecond, "time to spend measuring each kernel")
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each kernel")
	cmd.MarkFlagsMutuallyExclusive("default", "hidden")
	cmd.MarkFlagsMutuallyExclusive("default", "activation")
	return cmd
}

func (f benchFlags) run(cmd *cobra.Command) error {
	spec, err := f.spec()
	if err != nil {
		return err
	}
	if cores := runtime.GOMAXPROCS(0); f.threads > cores {
		notify(cmd, "note: --threads is %d, but only %d can run at once", f.threads, cores)
	}
	names, err := f.kernelNames()
	if err != nil {
		return err
	}
	results, err := speed.Generate(spec, f.rows).TimeKernels(cmd.Context(), names, f.threads, f.duration)
	if err != nil {
		return err
	}
	if f.json {
		for _, result := range results {
			err = cmp.Or(err, printJSON(cmd, result))
		}
		return err
	}
	hidden := cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(spec.Hidden), "[]"), " ", ","), "none")
	text := fmt.Appendf(nil, "Network   %d rows x %d features, hidden %s, %s, %s: %d parameters\nThreads   %d\n",
		f.rows, f.features, hidden, spec.Activation, spec.Likelihood, spec.Dim(), f.threads)
	for _, r := range results {
		text = fmt.Appendf(text, "Kernel    %s\nGradient  %.4g ms\nRate      %.1f GFLOP/s, %.0f%% of the measured peak of %.1f\n",
			r.Kernel, r.MSPerGradient, r.GFLOPS, 100*r.ShareOfPeak, r.PeakGFLOPS)
	}
	_, err = cmd.OutOrStdout().Write(text)
	return err
}

func (f benchFlags) kernelNames() ([]string, error) {
	switch {
	case len(f.kernels) == 0:
		return []string{kernel.Name()}, nil
	case slices.Equal(f.kernels, []string{"all"}):
		return kernel.Names(), nil
	}
	for _, name := range f.kernels {
		if !slices.Contains(kernel.Names(), name) {
			return nil, fault.Input("{kernel} has %q, but this processor runs only %s", name, strings.Join(kernel.Names(), ", "))
		}
	}
	return f.kernels, nil
}

func (f benchFlags) spec() (mlp.Spec, error) {
	spec := mlp.Spec{Inputs: f.features, Activation: mlp.Activation(f.activation), Likelihood: mlp.Likelihood(f.likelihood), PriorSD: 1}
	switch {
	case f.rows < 1 || f.features < 1:
		return spec, fault.Input("{rows} is %d and {features} is %d: each must be at least 1", f.rows, f.features)
	case float64(f.rows)*(float64(f.features)+2) > benchMaxValues:
		return spec, fault.Input("%d rows of %d features are over 2 GB: lower {rows} or {features}", f.rows, f.features)
	case f.threads < 1 || f.threads > benchMaxThreads:
		return spec, fault.Input("{threads} is %d: give 1 to %d", f.threads, benchMaxThreads)
	case f.duration <= 0:
		return spec, fault.Input("{duration} is %v: give a positive time, such as 2s", f.duration)
	}
	var err error
	if spec.Settings, err = speed.Configure(spec.Likelihood); err != nil {
		return spec, err
	}
	if f.usual {
		usual := plan.UsualNetwork(f.rows, f.features)
		usual.Likelihood, usual.Settings = spec.Likelihood, spec.Settings
		return usual, usual.Validate()
	}
	if spec.Hidden, err = parseHidden(f.hidden); err != nil {
		return spec, fault.Input("{hidden} is %q: %w", f.hidden, err)
	}
	return spec, spec.Validate()
}
