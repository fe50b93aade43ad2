package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
)

func (h *handler) layoutOf(r *request) (*predict.Layout, error) {
	if r.By != "" {
		return nil, fault.Input("by goes with %s", totalPath)
	}
	return h.engine.NewLayout(r.Asked)
}

func (h *handler) answerJSON(ctx context.Context, r *request) ([]byte, error) {
	if err := r.decodeJSON(); err != nil {
		return nil, err
	}
	layout, err := h.layoutOf(r)
	if err != nil {
		return nil, err
	}
	keys, rowBytes := keysOf(layout)
	if err := r.holdAnswer(rowBytes * len(r.Rows)); err != nil {
		return nil, err
	}
	rows := make([][]byte, len(r.Rows))
	err = h.engine.Rows(ctx, r.Rows, layout, h.Threads, func(row int, result *predict.Result) {
		rows[row] = appendPrediction(make([]byte, 0, rowBytes), layout, keys, result)
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat([]byte(`{"predictions":[`), bytes.Join(rows, []byte{','}), []byte("]}\n")), nil
}

// keysOf starts each of a prediction's members, and gives the room for them all.
func keysOf(layout *predict.Layout) (keys [][]byte, rowBytes int) {
	for _, name := range slices.Concat(layout.Names, layout.LabelNames) {
		keys = append(keys, append(appendString(nil, name), ':'))
	}
	return keys, jsonRowBytes(layout)
}

// appendPrediction writes an object with the names, order and digits of predict's CSV.
func appendPrediction(out []byte, layout *predict.Layout, keys [][]byte, result *predict.Result) []byte {
	out = append(out, '{')
	if len(layout.Classes) > 0 {
		out = append(appendString(append(out, `"`+predict.LabelColumn+`":`...), layout.Classes[result.Label]), ',')
	}
	for i, number := range layout.Numbers(make([]float64, 0, len(keys)), result) {
		out = append(predict.AppendNumber(append(out, keys[i]...), number, "null"), ',')
	}
	for i, label := range result.OutcomeLabels {
		out = append(appendString(append(out, keys[len(layout.Names)+i]...), label), ',')
	}
	if result.HasTarget {
		out = append(predict.AppendNumber(append(out, `"`+predict.LogDensityColumn+`":`...), result.LogDensity, "null"), ',')
	}
	out = append(out, `"`+predict.FlagsColumn+`":[`...)
	for i, flag := range result.Flags {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendString(out, flag)
	}
	return append(out, "]}"...)
}

func appendString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // any string can be encoded
	return append(out, quoted...)
}

// answerCSV holds the answer back until it is whole, so that a bad last row still gets a 400.
func (h *handler) answerCSV(ctx context.Context, r *request) ([]byte, error) {
	layout, err := h.layoutOf(r)
	if err != nil {
		return nil, err
	}
	reader, err := r.table()
	if err != nil {
		return nil, err
	}
	keep := strings.FieldsFunc(r.keep, func(c rune) bool { return c == ',' })
	out := checkedBuffer{check: r.holdAnswer}
	r.notes, err = h.engine.WriteCSV(ctx, &out, predict.Table{Reader: reader, DateOrder: r.dateOrder}, layout, keep, h.Threads)
	return out.data, err
}

type checkedBuffer struct {
	data  []byte
	check func(size int) error
}

func (b *checkedBuffer) Write(data []byte) (int, error) {
	if err := b.check(len(b.data) + len(data)); err != nil {
		return 0, err
	}
	b.data = append(b.data, data...)
	return len(data), nil
}
