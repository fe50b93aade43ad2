package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/bench/quality/suite"
)

// A fit is good if its predictions of a test file keep within these.
const (
	mostRMSERatio     = 1.1  // to the linear model's
	mostTotalError    = 0.1  // on the training file, since a long-tailed total differs between samples
	mostNegativeShare = 0.05 // of the 5% quantiles
	mostLPPDLoss      = 1    // against the linear model's
)

// truth is what a test file says, and how well a linear model predicts it.
type truth struct {
	y                      []float64
	linearRMSE, linearLPPD float64
}

func (p *program) readTruth(t suite.Table) (truth, error) {
	y, err := targets(t.Test, t.Target)
	if err != nil {
		return truth{}, err
	}
	// Any fit scores the linear baseline, so this is the shortest that ends well.
	const brief = "--likelihood gaussian --hidden none --trials 0 --candidates 1 --chains 1 --epochs 30 --warmup 60 --draws 10 --thin 1"
	result, err := p.fit(t, append(strings.Fields(brief), "--test", t.Test)...)
	if err != nil {
		return truth{}, err
	}
	return truth{y, result.Linear.RMSE, result.Linear.LPPD}, nil
}

// faults says what is wrong with the last fit's predictions of the test file. The targets are never negative.
func (p *program) faults(t suite.Table, truth truth) (faults []string, err error) {
	text, err := p.output("predict", p.path("fit"), t.Test, "--quantiles", "0.05")
	if err != nil {
		return nil, err
	}
	columns, err := numbers(text, "mean", "q5", "sd_epistemic", "log_density")
	if err != nil {
		return nil, err
	}
	means, lows, doubts, lppd := columns[0], columns[1], columns[2], stat.Mean(columns[3], nil)
	total, err := p.shareOfTotal(t)
	if err != nil {
		return nil, err
	}
	note := func(faulty bool, format string, args ...any) {
		if faulty {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	rows := float64(len(truth.y))
	rmse := floats.Distance(means, truth.y, 2) / math.Sqrt(rows)
	note(rmse > mostRMSERatio*truth.linearRMSE, "RMSE %.3g, linear %.3g", rmse, truth.linearRMSE)
	note(math.Abs(total-1) > mostTotalError, "total %.3g%% of the real one", 100*total)
	negative := float64(floats.Count(func(low float64) bool { return low < 0 }, lows)) / rows
	note(negative > mostNegativeShare, "%.0f%% of 5%% quantiles negative", 100*negative)
	note(slices.Max(doubts) > slices.Max(truth.y)-slices.Min(truth.y), "sd_epistemic up to %.3g", slices.Max(doubts))
	whole := !slices.ContainsFunc(truth.y, func(y float64) bool { return y != math.Round(y) })
	note(lppd < truth.linearLPPD-mostLPPDLoss || whole && lppd > 0, "LPPD %.3g", lppd)
	return faults, nil
}

// shareOfTotal is the last fit's predicted total of the training file, over the real one.
func (p *program) shareOfTotal(t suite.Table) (float64, error) {
	predictions, err := p.output("predict", p.path("fit"), t.Train, "--quantiles", "none")
	if err != nil {
		return 0, err
	}
	means, err := numbers(predictions, "mean")
	if err != nil {
		return 0, err
	}
	y, err := targets(t.Train, t.Target)
	return floats.Sum(means[0]) / floats.Sum(y), err
}

func targets(path, name string) ([]float64, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	columns, err := numbers(text, name)
	if err != nil {
		return nil, err
	}
	return columns[0], nil
}

// numbers reads some columns of a CSV text.
func numbers(text []byte, names ...string) ([][]float64, error) {
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(records) < 2 {
		return nil, errors.Join(errors.New("cannot read rows from the table"), err)
	}
	columns := make([][]float64, len(names))
	for i, name := range names {
		at := slices.Index(records[0], name)
		if at < 0 {
			return nil, fmt.Errorf("there is no column %s among %v", name, records[0])
		}
		for _, record := range records[1:] {
			value, err := strconv.ParseFloat(record[at], 64)
			if err != nil {
				return nil, err
			}
			columns[i] = append(columns[i], value)
		}
	}
	return columns, nil
}
