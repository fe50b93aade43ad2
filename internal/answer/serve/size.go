package serve

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/data/table"
)

// numberBytes is the longest that a number in an answer can be, with its comma, and usualNumberBytes its usual length.
const numberBytes, usualNumberBytes = 26, 18

// jsonRowBytes is the room for one row's prediction.
func jsonRowBytes(layout *predict.Layout) (size int) {
	for _, name := range slices.Concat(layout.Names, layout.LabelNames) {
		size += len(name) + len(`"":`) + numberBytes
	}
	return size + longest(layout.Classes)*len(layout.LabelNames)
}

func longest(texts []string) (size int) {
	for _, text := range texts {
		size = max(size, len(text))
	}
	return size
}

// sizeOfJSON foresees the size of an answer, with no row decoded. It is 0 for a request that answering will refuse.
func (h *handler) sizeOfJSON(r *request, _ int64) int64 {
	outline, rows := withoutRows(r.body)
	skimmed := request{Asked: r.Asked}
	skimmed.Quantiles, skimmed.Above, skimmed.Threshold = slices.Clone(r.Quantiles), slices.Clone(r.Above), nil // decoding writes through them
	if json.Unmarshal(bytes.TrimPrefix(outline, byteOrderMark), &skimmed) != nil {
		return 0
	}
	layout, err := h.engine.NewLayout(skimmed.Asked)
	if err != nil {
		return 0
	}
	return int64(rows) * int64(jsonRowBytes(layout))
}

// withoutRows is a JSON body with each list of objects at its top emptied, and the number of those objects.
// It is many times as fast as a decoder, and checks nothing.
func withoutRows(body []byte) (outline []byte, rows int) {
	depth, opened, copied, before := 0, 0, 0, 0
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case '"':
			for i++; i < len(body) && body[i] != '"'; i++ {
				if body[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if depth++; depth == 2 {
				opened, before = i+1, rows
			} else if depth == 3 && body[i] == '{' {
				rows++
			}
		case '}', ']':
			if depth--; depth == 1 && rows > before {
				outline, copied, before = append(outline, body[copied:opened]...), i, rows
			}
		}
	}
	return append(outline, body[copied:]...), rows
}

// sizeOfCSV is sizeOfJSON for a CSV body. It is 0 too if the answer is surely within limit, and counts no further than that.
func (h *handler) sizeOfCSV(r *request, limit int64) (size int64) {
	layout, err := h.engine.NewLayout(r.Asked)
	if err != nil {
		return 0
	}
	rowBytes := int64(len(layout.Names)*usualNumberBytes + len(layout.LabelNames)*(longest(layout.Classes)+1))
	if lines := 1 + max(bytes.Count(r.body, []byte("\n")), bytes.Count(r.body, []byte("\r"))); int64(lines)*rowBytes <= limit {
		return 0
	}
	// Not every line is a row.
	reader, err := r.table()
	if err != nil {
		return 0
	}
	defer func() { _ = reader.Close() }()
	for ; size <= limit; size += rowBytes {
		if _, err := reader.Borrow(); err != nil {
			break
		}
	}
	return size
}

func (r *request) table() (*table.Reader, error) {
	r.read.Format = "csv"
	return table.NewReader("the body", bytes.NewReader(r.body), r.read)
}
