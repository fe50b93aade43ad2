package export

import (
	"io"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model"
)

// The formats of an export.
const (
	FormatModel = "model"
	FormatZarr  = "zarr"
	FormatONNX  = "onnx"
)

// Encoder gives the function that writes a model in one of the formats that are a single file.
func Encoder(format string) (func(io.Writer, *model.Model) error, error) {
	switch format {
	case FormatModel:
		return func(w io.Writer, m *model.Model) error { return m.Encode(w) }, nil
	case FormatONNX:
		return ONNX, nil
	case FormatZarr:
		return nil, fault.Input("a Zarr export needs the chains of a run, which a model does not have")
	case "":
		return nil, fault.Input("{format} is missing: choose model, zarr or onnx")
	}
	return nil, fault.Input("{format} %q is not known: choose model, zarr or onnx", format)
}

// Limits says what a format cannot hold of a model.
func Limits(format string, m *model.Model) []string {
	if format != FormatONNX {
		return nil
	}
	return onnxLimits(m)
}
