package predict

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
)

// rowsSource stands for a table's name in the encoder's messages, until atRow puts the row there.
const rowsSource = "the row"

// Rows predicts maps from column names to values. Each row must name every column that the model
// uses, so that a misspelt name is an error and not a gap.
//
// visit is called once for each row, from several goroutines unless threads is 1. The Result is
// valid only during the call. The error is that of the first bad row.
func (e *Engine) Rows(ctx context.Context, rows []map[string]any, layout *Layout, threads int, visit func(row int, result *Result)) error {
	failures := make([]error, (len(rows)+model.BlockRows-1)/model.BlockRows)
	predictBlock := func(first, end int) {
		w := e.borrow()
		defer w.release()
		w.first = first
		for i, row := range rows[first:end] {
			if err := w.addValues(row); err != nil {
				failures[first/model.BlockRows] = atRow(first+i, err)
				return
			}
		}
		w.run(layout, func(row int, result *Result) { visit(first+row, result) })
	}
	err := model.InBlocks(ctx, len(rows), threads, func() func(first, end int) { return predictBlock })
	return cmp.Or(append(failures, err)...)
}

// atRow rewords a message about a table for a row that has no file or line.
func atRow(index int, err error) error {
	rest, found := strings.CutPrefix(err.Error(), rowsSource)
	if !found {
		rest = ": " + rest
	}
	return fault.Input("row %d%s", index+1, strings.TrimPrefix(rest, ", line 0"))
}

func (w *worker) addValues(row map[string]any) error {
	absent := func(key string) bool { _, ok := row[key]; return !ok }
	if w.keyEncoder == nil || len(row) != len(w.keys) || slices.ContainsFunc(w.keys, absent) {
		keys := slices.Sorted(maps.Keys(row))
		encoder, err := w.model.Schema.NewEncoder(rowsSource, keys, table.Dialect{})
		if err != nil {
			return err
		}
		w.keys, w.keyEncoder = keys, encoder
	}
	fields := make([]string, len(w.keys))
	for i, key := range w.keys {
		var ok bool
		if fields[i], ok = spell(row[key], w.keyEncoder.Measured(i)); !ok && w.reads(key) {
			return notAValue(key, row[key])
		}
	}
	return w.add(w.keyEncoder, table.Record{Fields: fields})
}

func notAValue(key string, value any) error {
	return fmt.Errorf("column %s holds a %T: give a number, text, true, false or null", cell.Quote(key), value)
}

// reads reports whether a key names the target or a column that gives features.
func (e *Engine) reads(key string) bool {
	return slices.ContainsFunc(e.used, func(name string) bool { return sameName(key, name) })
}

func sameName(a, b string) bool { return strings.EqualFold(cell.Clean(a), cell.Clean(b)) }

// spell writes a value as a table's cell would hold it, for a column of measurements or, if that is nil, any other.
func spell(value any, column *dataset.Column) (text string, ok bool) {
	value = table.Indirect(value)
	switch v := value.(type) {
	case json.Number:
		return unmistakable(v.String(), column), true
	case time.Time:
		// Go has no time without a zone: one that was parsed from such a text is in UTC.
		if _, offset := v.Zone(); column != nil && (column.Zoned() || column.Written != nil && offset != 0) {
			return v.Format(time.RFC3339Nano), true
		}
		return cell.FormatTime(v.UTC()), true
	case time.Duration:
		if column != nil && (column.Kind == "duration" || column.Kind == "time") {
			return fmt.Sprintf("PT%.9fS", v.Seconds()), true
		}
	}
	if text, ok = table.Spell(value); reflect.ValueOf(value).CanFloat() {
		text = unmistakable(text, column)
	}
	return text, ok
}

// unmistakable keeps the number 7.125 from being taken for the text "7.125", whose dot may mark thousands.
func unmistakable(number string, column *dataset.Column) string {
	if _, fraction, _ := strings.Cut(number, "."); column != nil && len(fraction) == 3 && !strings.ContainsAny(fraction, "eE") {
		return number + "0"
	}
	return number
}
