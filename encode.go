package warmchain

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/export"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/terminal"
	"github.com/warmchain/warmchain/internal/data/dataset"
)

// EncodeCSV writes each row of data as the input of a model's ONNX graph, as the encode command does.
// path is a run folder, a model file, or an exported graph whose name ends in .onnx.
func EncodeCSV(ctx context.Context, out io.Writer, path string, data Table) error {
	schema, err := schemaAt(path)
	if err != nil {
		return public(err)
	}
	opened, err := data.open()
	if err != nil {
		return public(err)
	}
	notes, err := predict.WriteFeatures(ctx, terminal.Guard(out), schema, opened)
	data.tell(notes)
	return public(err)
}

func schemaAt(path string) (*dataset.Schema, error) {
	if strings.EqualFold(filepath.Ext(path), ".onnx") {
		return export.ONNXSchema(path)
	}
	opened, err := Open(path)
	if err != nil {
		return nil, err
	}
	return opened.fitted.Schema, nil
}
