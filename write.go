package warmchain

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/explore"
	"github.com/warmchain/warmchain/internal/answer/export"
	"github.com/warmchain/warmchain/internal/answer/report"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/terminal"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// Destination says where a page or a file goes.
type Destination struct {
	// Out is the path, which is replaced only on success. It may be no part of any run, and nothing
	// that the result is made from, such as the training table.
	Out string
	// Writer, if set, is written to in its place.
	Writer io.Writer
}

func (d Destination) write(from run.Sources, write func(io.Writer) error) error {
	switch {
	case d.Writer != nil:
		return write(terminal.Guard(d.Writer))
	case d.Out == "":
		return fault.Input("{out} is missing: name the path to write")
	}
	return from.Write(d.Out, write)
}

// ReportOptions say what [Report] writes.
type ReportOptions struct {
	Destination
	// Picture asks for a PNG of three of the figures, as does an Out that ends in .png.
	Picture bool
	// Of Execution, only Threads and Notify are used.
	Execution
}

// Report writes one self-contained HTML page about a run or a study, finished or not.
func Report(ctx context.Context, folder string, options ReportOptions) error {
	draw := report.HTML
	if options.Picture || strings.EqualFold(filepath.Ext(options.Out), ".png") {
		draw = report.PNG
	}
	return public(options.write(run.Sources{Paths: []string{folder}}, func(w io.Writer) error {
		saved, threads, err := options.execution().Read(folder)
		if err != nil {
			return err
		}
		return draw(ctx, w, saved, threads)
	}))
}

// ExportOptions say what [Export] writes.
type ExportOptions struct {
	// Format is "model", the file that [Open] reads; "onnx", a graph; or "zarr", a folder of draws for ArviZ.
	Format string
	Destination
	// Of Execution, only Threads and Notify are used.
	Execution
}

// Export writes a run in another form. But for "zarr", path may also be a model file.
func Export(ctx context.Context, path string, options ExportOptions) error {
	return spelled(options.export(ctx, path), exportField)
}

func (o ExportOptions) export(ctx context.Context, path string) error {
	from, execution := run.Sources{Paths: []string{path}}, o.execution()
	if o.Format != export.FormatZarr {
		encode, err := export.Encoder(o.Format)
		if err != nil {
			return err
		}
		return o.write(from, func(w io.Writer) error {
			loaded, err := execution.LoadModel(ctx, path)
			if err != nil {
				return err
			}
			for _, limit := range export.Limits(o.Format, loaded) {
				execution.Note("%s", limit)
			}
			return encode(w, loaded)
		})
	}
	if o.Out == "" || o.Writer != nil {
		return fault.Input("a Zarr export is a folder, so it cannot go to a stream such as standard output: name a folder with {out}")
	}
	saved, threads, err := execution.Read(path)
	if err = cmp.Or(err, from.Check(o.Out)); err != nil {
		return err
	}
	return export.Zarr(ctx, saved, o.Out, threads, func(text string) { execution.Note("%s", text) })
}

// Explore writes an interactive HTML page on which the samplers run side by side. The seed decides its recordings.
func Explore(ctx context.Context, to Destination, seed uint64) error {
	return public(to.write(run.Sources{}, func(w io.Writer) error { return explore.Write(ctx, w, seed) }))
}
