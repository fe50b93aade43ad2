package predict

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Grouped lists in order the values of the one column that data kept, and gives each row's place among them.
// Both are nil if the column has no name.
func (e *Engine) Grouped(data *Encoded, name string) (values []string, places []int, err error) {
	if name == "" {
		return nil, nil, nil
	}
	spelled, found := newSpellings(e.model.Schema, name), map[string]int{}
	for _, record := range data.Records {
		if found[spelled.valueOf(record.Fields[0])] = 0; len(found) > mostGroups {
			return nil, nil, fault.Input("{by} %s has more than %d values: name a column with fewer", cell.Quote(name), mostGroups)
		}
	}
	values = inOrder(slices.Collect(maps.Keys(found)))
	for place, value := range values {
		found[value] = place
	}
	for _, record := range data.Records {
		places = append(places, found[spelled.valueOf(record.Fields[0])])
	}
	return values, places, nil
}

// TableOf opens maps of values, which must all have the same keys, as a table.
func TableOf(rows []map[string]any) (*table.Reader, error) {
	if len(rows) == 0 {
		return nil, fault.Input("there are no rows")
	}
	names := slices.Sorted(maps.Keys(rows[0]))
	memory, values := table.NewMemory(names), make([]any, len(names))
	for i, row := range rows {
		for at, name := range names {
			value, ok := row[name]
			if !ok || len(row) != len(names) {
				return nil, fault.Input("row %d does not have the same columns as the first: give null for a gap", i+1)
			}
			// As text, 7.125 could have a dot that marks thousands.
			if number, is := value.(json.Number); is && strings.Contains(string(number), ".") {
				if parsed, err := number.Float64(); err == nil {
					value = parsed
				}
			}
			values[at] = value
		}
		if err := memory.AddRow(values); err != nil {
			return nil, err
		}
	}
	return memory.Open("the rows")
}
