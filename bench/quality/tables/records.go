package main

import (
	"bytes"
	"encoding/csv"
	"os"
	"slices"

	"github.com/warmchain/warmchain/bench/quality/suite"
)

// records are a header and then rows.
type records [][]string

func readSplit(t suite.Table) (train, test records, err error) {
	if train, err = readRecords(t.Train); err == nil {
		test, err = readRecords(t.Test)
	}
	return train, test, err
}

func readRecords(path string) (records, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return csv.NewReader(bytes.NewReader(text)).ReadAll()
}

func (r records) write(path string) error {
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(r); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}

// without takes a column out, and returns its values apart.
func (r records) without(name string) (rest records, values []string) {
	column := slices.Index(r[0], name)
	for _, record := range r {
		rest, values = append(rest, slices.Concat(record[:column], record[column+1:])), append(values, record[column])
	}
	return rest, values[1:]
}
