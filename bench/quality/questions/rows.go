package main

import (
	"errors"
	"io"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// rows is a whole table, from which smaller ones are picked.
type rows struct {
	columns []string
	fields  [][]any
}

func readRows(path string) (*rows, error) {
	reader, err := table.Open(path, table.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	r := &rows{columns: reader.Columns()}
	for {
		next, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return r, nil
		}
		if err != nil {
			return nil, err
		}
		row := make([]any, len(next.Fields))
		for i, field := range next.Fields {
			row[i] = field
			if value := cell.Parse(field); value.Kind == cell.Number { // a few rows might not show what a dot means
				row[i] = value.Number
			}
		}
		r.fields = append(r.fields, row)
	}
}

func (r *rows) all() []int { return pick.Spread(len(r.fields), len(r.fields)) }

func (r *rows) table(picked []int) warmchain.Table {
	frame := warmchain.NewFrame(r.columns...)
	for _, row := range picked {
		_ = frame.AddRow(r.fields[row]...) // the reader gave each row these columns
	}
	return warmchain.Table{Frame: frame}
}
