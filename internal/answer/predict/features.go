package predict

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
)

// WriteFeatures writes each row of t as CSV: its unscaled features, any exposure, and its flags. It returns notes for the user.
func WriteFeatures(ctx context.Context, out io.Writer, schema *dataset.Schema, t Table) (notes []string, err error) {
	defer func() { _ = t.Close() }()
	encoder, err := t.encoder(schema)
	if err != nil {
		return nil, err
	}
	t.Need(encoder.GivesFeatures)
	var line []byte
	names := schema.Features()
	for _, feature := range names {
		line = AppendTexts(line, "feature_"+feature.Name)
	}
	numbers := make([]float64, len(names))
	if schema.HasExposure() {
		line, numbers = append(line, "exposure,"...), append(numbers, 0)
	}
	line = append(line, FlagsColumn+"\n"...)
	buffered := bufio.NewWriter(out)
	for first := true; ; first = false {
		if _, err := buffered.Write(line); err != nil {
			return nil, err
		}
		record, err := t.Next()
		if errors.Is(err, io.EOF) && !fault.IsInput(err) {
			return withWarnings(t.Notes(), slices.Concat(t.Warnings(), encoder.Warnings())), buffered.Flush()
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			line, err = appendFeatures(line[:0], encoder, record, first, numbers, len(names))
		}
		if err != nil {
			return nil, errors.Join(err, buffered.Flush())
		}
	}
}

// appendFeatures works in numbers, which has a place for the exposure after the features if there is one.
func appendFeatures(line []byte, encoder *dataset.Encoder, record table.Record, first bool, numbers []float64, features int) ([]byte, error) {
	record, holds := setApart(encoder, record, first)
	flags, err := encoder.Encode(record, numbers[:features])
	if err == nil && len(numbers) > features {
		numbers[features], err = encoder.Exposure(record)
	}
	if holds != "" {
		flags = append(flags, holds+"_row")
	}
	return EndLine(AppendTexts(AppendNumbers(line, numbers...), strings.Join(flags, ";"))), err
}
