package main

import (
	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
)

func newExportCommand() *cobra.Command {
	var options warmchain.ExportOptions
	cmd := &cobra.Command{
		Use:   "export RUN --format model|zarr|onnx --out PATH",
		Short: "Write the model file, the draws for ArviZ, or an ONNX graph",
		Long: `Write a run in another form:

  model   the single file that predict, evaluate and serve need
  zarr    a folder of draws, sample statistics and pointwise log likelihood, for ArviZ
  onnx    the model as one graph, for ONNX Runtime

For model and onnx, RUN may also be a model file.`,
		Example: `  warmchain export run --format model --out houses.wcm
  warmchain export run --format zarr --out houses.zarr
  warmchain export houses.wcm --format onnx --out houses.onnx`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Destination, options.Notify = destination(cmd, options.Out), printNotice(cmd)
			return warmchain.Export(cmd.Context(), args[0], options)
		},
	}
	addChoice(cmd, &options.Format, "format", "", "model", "zarr", "onnx")
	cmd.Flags().StringVar(&options.Out, "out", "", "the `path` to write, which is replaced only on success")
	addThreadsFlag(cmd, &options.Threads)
	return cmd
}
