package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/warmchain/warmchain/bench/quality/suite"
)

// levels are where CatBoost gives quantiles, so both sides' CRPS is twice the mean pinball loss at these.
const levels = "0.05,0.15,0.25,0.35,0.45,0.55,0.65,0.75,0.85,0.95"

// scores are on a test file. A classifier has only a loss, which is the log loss, and a regression's is the CRPS.
type scores struct {
	loss, rmse, coverage float64
	// seconds is the processor time of the whole fit.
	seconds             float64
	Likelihood, Verdict string
}

func call(ctx context.Context, args ...string) (output []byte, seconds float64, err error) {
	process := exec.CommandContext(ctx, *binary, append(args, "--quiet")...)
	if output, err = process.Output(); err != nil {
		if exit, ended := errors.AsType[*exec.ExitError](err); ended {
			err = errors.New(string(exit.Stderr))
		}
		return nil, 0, err
	}
	return output, (process.ProcessState.UserTime() + process.ProcessState.SystemTime()).Seconds(), nil
}

// score fits all the training rows with no option but the benchmark's own, and predicts test rows that have no target.
func score(ctx context.Context, t suite.Table, train, test records) (s scores, err error) {
	blind, truth := test.without(t.Target)
	err = suite.InScratch(func(folder string) error {
		trainPath, testPath, run := filepath.Join(folder, "train.csv"), filepath.Join(folder, "test.csv"), filepath.Join(folder, "run")
		if err := errors.Join(train.write(trainPath), blind.write(testPath)); err != nil {
			return err
		}
		result, seconds, err := call(ctx, "fit", trainPath, "--target", t.Target, "--test-size", "0", "--out", run, "--json",
			"--effort", fmt.Sprint(*effort), "--seed", fmt.Sprint(*seed), "--threads", fmt.Sprint(*threads))
		if err != nil {
			return err
		}
		if s.seconds, err = seconds, json.Unmarshal(result, &s); err != nil {
			return err
		}
		predict, add := []string{"predict", run, testPath, "--quantiles", levels}, s.addNumber
		if t.Task == "classification" {
			predict, add = predict[:3], s.addClass
		}
		output, _, err := call(ctx, predict...)
		if err != nil {
			return err
		}
		return eachPrediction(output, truth, add)
	})
	rows := float64(len(truth))
	s.loss, s.rmse, s.coverage = s.loss/rows, math.Sqrt(s.rmse/rows), s.coverage/rows
	return s, err
}

// A prediction returns the number in a column, or NaN if there is none.
type prediction func(column string) float64

func eachPrediction(output []byte, truth []string, add func(p prediction, truth string)) error {
	lines, err := csv.NewReader(bytes.NewReader(output)).ReadAll()
	if err != nil || len(lines) != len(truth)+1 {
		return errors.Join(errors.New("predict did not answer every row"), err)
	}
	for i, line := range lines[1:] {
		add(func(column string) float64 {
			if at := slices.Index(lines[0], column); at >= 0 {
				return parse(line[at])
			}
			return math.NaN()
		}, truth[i])
	}
	return nil
}

func parse(text string) float64 {
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return x
	}
	return math.NaN()
}

func (s *scores) addClass(p prediction, truth string) { s.loss -= math.Log(max(p("p_"+truth), 1e-15)) }

func (s *scores) addNumber(p prediction, truth string) {
	y := parse(truth)
	for percent := 5; percent < 100; percent += 10 {
		level, miss := float64(percent)/100, y-p("q"+strconv.Itoa(percent))
		s.loss += 2 * max(level*miss, (level-1)*miss) / 10
	}
	if s.rmse += (y - p("mean")) * (y - p("mean")); p("q5") <= y && y <= p("q95") {
		s.coverage++
	}
}
