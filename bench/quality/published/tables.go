package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
)

// seeds are those of the final table.
var seeds = []uint64{1, 2, 3}

// task is one row of the final table.
type task struct {
	name, file, testFile, target string
	// heldOut is the number of test rows, and of validation rows; 0 leaves the default share.
	heldOut float64
	hidden  []int
	budget  time.Duration
	// tuningEffort shortens the runs that compare rules of selection; 0 leaves the task out of them.
	tuningEffort float64
}

var tasks = []task{
	{name: "bike-paper", file: "bike.csv", target: "cnt", heldOut: 3000, hidden: []int{16, 16}, budget: 60 * time.Second, tuningEffort: 0.15},
	{name: "protein-paper", file: "protein.csv", target: "RMSD", heldOut: 7500, hidden: []int{16, 16}, budget: 120 * time.Second, tuningEffort: 0.06},
	{name: "bike", file: "bike-train.csv", testFile: "bike-test.csv", target: "cnt", budget: 120 * time.Second, tuningEffort: 0.25},
	{name: "airfoil", file: "airfoil-train.csv", testFile: "airfoil-test.csv", target: "target", budget: 30 * time.Second, tuningEffort: 0.4},
	{name: "concrete", file: "concrete.data", target: "c9", budget: 10 * time.Second, tuningEffort: 0.4},
	{name: "energy", file: "energy.data", target: "c9", budget: 10 * time.Second},
	{name: "yacht", file: "yacht.data", target: "c7", budget: 10 * time.Second},
}

func (t task) options(folder string, seed uint64) warmchain.Options {
	options := warmchain.Options{Data: filepath.Join(folder, t.file), Target: t.target, Hidden: t.hidden, Budget: t.budget, Seed: seed}
	if t.testFile != "" {
		options.Test = filepath.Join(folder, t.testFile)
	}
	if t.heldOut > 0 {
		options.TestSize, options.ValidationSize = &t.heldOut, &t.heldOut
	}
	return options
}

// tuningOptions hold out a random quarter of the task's tuning rows, which are in folder.
func (t task) tuningOptions(folder string, repeat int) warmchain.Options {
	return warmchain.Options{
		Data: filepath.Join(folder, t.name+".csv"), Target: t.target, Hidden: t.hidden,
		TestSize: new(0.25), Effort: t.tuningEffort, Seed: uint64(10 + repeat),
	}
}

// writeTuningRows writes, for each task, the rows that are test rows nowhere in the final table.
// Rules of selection are compared on no others.
func writeTuningRows(ctx context.Context, from, to string) error {
	tested := map[string]bool{}
	for _, t := range tasks {
		if err := t.markTestRows(ctx, from, tested); err != nil {
			return err
		}
	}
	for _, t := range tasks {
		header, records, err := readAll(filepath.Join(from, t.file))
		if err != nil {
			return err
		}
		var text strings.Builder
		kept := [][]string{header}
		for _, record := range records {
			if !tested[rowKey(record)] {
				kept = append(kept, record.Fields)
			}
		}
		if err := csv.NewWriter(&text).WriteAll(kept); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to, t.name+".csv"), []byte(text.String()), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// rowKey finds a row again in another file of the same data, however that file writes its numbers.
func rowKey(record table.Record) string {
	var key strings.Builder
	for _, field := range record.Fields {
		if x, err := strconv.ParseFloat(field, 64); err == nil {
			field = strconv.FormatFloat(x, 'g', 6, 64)
		}
		key.WriteString(field + ",")
	}
	return key.String()
}

func (t task) markTestRows(ctx context.Context, folder string, tested map[string]bool) error {
	_, records, err := readAll(filepath.Join(folder, cmp.Or(t.testFile, t.file)))
	if err != nil {
		return err
	}
	var lines map[int32]bool
	if t.testFile == "" {
		if lines, err = t.testLines(ctx, folder); err != nil {
			return err
		}
	}
	for _, record := range records {
		if lines == nil || lines[int32(record.Line)] {
			tested[rowKey(record)] = true
		}
	}
	return nil
}

func (t task) testLines(ctx context.Context, folder string) (map[int32]bool, error) {
	reader, err := table.Open(filepath.Join(folder, t.file), table.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	frame, err := dataset.Read(ctx, reader, nil, dataset.Options{Target: t.target})
	if err != nil {
		return nil, err
	}
	lines, size := map[int32]bool{}, cmp.Or(t.heldOut, 0.15)
	for _, seed := range seeds {
		split, err := frame.Split(dataset.Split{TestSize: size, ValidationSize: size, Seed: seed})
		if err != nil {
			return nil, err
		}
		for _, line := range split.Test.Lines {
			lines[line] = true
		}
	}
	return lines, nil
}

func readAll(path string) (header []string, records []table.Record, err error) {
	reader, err := table.Open(path, table.Options{})
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = reader.Close() }()
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return reader.Columns(), records, nil
		}
		if err != nil {
			return nil, nil, err
		}
		records = append(records, record)
	}
}
