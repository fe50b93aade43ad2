package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain/internal/export"
	"github.com/warmchain/warmchain/internal/fault"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/posterior"
	"github.com/warmchain/warmchain/internal/record"
)

var exportFormats = []string{"model", "zarr", "onnx"}

type exportFlags struct {
	format, out string
	threads     int
}

func newExportCommand() *cobra.Command {
	var f exportFlags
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
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	addChoice(cmd, &f.format, "format", "", exportFormats...)
	cmd.Flags().StringVar(&f.out, "out", "", "the `path` to write, which is replaced only on success")
	addThreadsFlag(cmd, &f.threads)
	return cmd
}

func (f *exportFlags) run(cmd *cobra.Command, source string) error {
	switch {
	case f.format == "":
		return fault.Input("--format is missing: choose model, zarr or onnx")
	case !slices.Contains(exportFormats, f.format):
		return fault.Input("--format %q is not known: choose model, zarr or onnx", f.format)
	case f.out == "":
		return fault.Input("--out is missing: name the path to write")
	case f.format == "zarr":
		return f.exportDraws(cmd, source)
	}
	m, err := posterior.LoadModel(cmd.Context(), source, model.Threads(f.threads))
	if err != nil {
		return err
	}
	if m.Info.Partial {
		notify(cmd, "warning: %s is partial: its run had not finished, so the export has the %d draws that there were", source, len(m.Draws))
	}
	write := m.Encode
	if f.format == "onnx" {
		write = func(w io.Writer) error { return export.ONNX(w, m) }
	}
	return writeBeside(cmd, source, f.out, write)
}

func (f *exportFlags) exportDraws(cmd *cobra.Command, source string) error {
	if f.out == "-" {
		return fault.Input("a Zarr export is a folder, so it cannot go to standard output: name a folder with --out")
	}
	run, err := openRun(cmd, source)
	if err != nil {
		return err
	}
	return export.Zarr(cmd.Context(), run, f.out, model.Threads(f.threads), func(text string) { notify(cmd, "note: %s", text) })
}

// openRun opens a run or a study for reading.
func openRun(cmd *cobra.Command, path string) (*record.Run, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, fault.Input("%s is a file, but this needs the chains and rows of a run: name the folder that fit wrote", path)
	}
	run, err := record.Open(path)
	if err == nil {
		run.OnWarning = func(text string) { notify(cmd, "warning: %s", text) }
	}
	return run, err
}

// writeBeside writes a file that is made from a run or a model file, and never over a part of that source.
func writeBeside(cmd *cobra.Command, source, out string, write func(io.Writer) error) error {
	if out == "-" {
		return write(cmd.OutOrStdout())
	}
	if target, err := os.Stat(out); err == nil && target.Mode().IsRegular() {
		isTarget := func(path string) bool {
			info, err := os.Stat(path)
			return err == nil && os.SameFile(info, target)
		}
		if slices.ContainsFunc(filesOf(source), isTarget) {
			return fault.Input("--out %s would replace what it is made from: name another file", out)
		}
	}
	return writePredictions(out, write)
}

// filesOf lists a model file, or the records and the model of a run.
func filesOf(source string) []string {
	files := []string{source}
	for _, pattern := range []string{"manifest.wc", "model.wcm", "tasks/*"} {
		names, _ := fs.Glob(os.DirFS(source), pattern) // it fails only on a bad pattern
		for _, name := range names {
			files = append(files, filepath.Join(source, name))
		}
	}
	return files
}
