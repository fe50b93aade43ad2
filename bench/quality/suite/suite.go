// Package suite reads a folder of real tables for the benchmarks, and fits them.
//
// The folder has NAME-train.csv and NAME-test.csv for each table, and a tables.json that maps each
// NAME to its target and task, and to CatBoost's scores as bench/peers/boosted.py writes them.
package suite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// Table is one table of the folder.
type Table struct {
	Name, Train, Test string
	Target            string `json:"target"`
	Task              string `json:"task"`
	// CatBoost has rmse and crps, or log_loss, and may have seconds.
	CatBoost map[string]float64 `json:"catboost"`
}

// Read lists the folder's tables by name: those in only, which commas separate, or all if that is empty.
func Read(folder, only string) ([]Table, error) {
	text, err := os.ReadFile(filepath.Join(folder, "tables.json"))
	if err != nil {
		return nil, err
	}
	var byName map[string]Table
	if err := json.Unmarshal(text, &byName); err != nil {
		return nil, fmt.Errorf("tables.json: %w", err)
	}
	names := slices.Sorted(maps.Keys(byName))
	if only != "" {
		names = strings.Split(only, ",")
	}
	var tables []Table
	for _, name := range names {
		t, listed := byName[name]
		if !listed {
			return nil, fmt.Errorf("tables.json has no table %q", name)
		}
		t.Name, t.Train, t.Test = name, filepath.Join(folder, name+"-train.csv"), filepath.Join(folder, name+"-test.csv")
		tables = append(tables, t)
	}
	return tables, nil
}

// InScratch calls use with a folder that it then removes.
func InScratch(use func(folder string) error) error {
	folder, err := os.MkdirTemp("", "warmchain-bench-")
	if err != nil {
		return err
	}
	return errors.Join(use(folder), os.RemoveAll(folder))
}

// foldDraws are enough to compare two fits, and keep the scoring cheap beside a short one.
const foldDraws = 128

// FoldLoss fits three quarters of the training file, which the options' seed picks, on one thread.
// It returns the logarithm of the CRPS or log loss on the rest, so that differences are relative.
func (t Table) FoldLoss(ctx context.Context, options plan.Options) (loss float64, err error) {
	options.Data, options.Columns.Target, options.TestSize, options.KeepDraws = t.Train, t.Target, new(0.25), foldDraws
	err = InScratch(func(folder string) error {
		job := run.Job{Options: options, Out: folder, OpenData: func() (*table.Reader, error) { return table.Open(t.Train, table.Options{}) }}
		job.Threads = 1
		outcome, err := run.Create(ctx, job)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		scores := outcome.Summary.Test
		if loss = math.Log(scores.CRPS); len(outcome.Manifest.Schema.Classes) > 0 {
			loss = math.Log(-scores.LPPD)
		}
		return nil
	})
	return loss, err
}
