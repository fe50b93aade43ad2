package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/bench/quality/suite"
	"github.com/warmchain/warmchain/internal/base/random"
)

// badFits have each given a wrong model whose chains looked healthy.
var badFits = []struct{ name, table, flags string }{
	{"amounts", "medical-spend", ""},
	{"amounts-budget", "medical-spend", "--budget 8s"},
	{"amounts-log", "medical-spend", "--transform log1p --test-size 0 --trials 4 --candidates 5 --epochs 706 --chains 4 --warmup 217 --draws 290 --thin 3"},
	{"counts", "doctor-visits", ""},
	{"grades", "white-wine", ""},
	{"hours", "hours", ""},
	{"wide", "process-yield", "--test-size 0"},
}

const (
	hoursRows = 2000
	// A fold is bad if its RMSE is this many times the linear model's. It has too few rows to show less.
	badFoldRatio = 1.5
)

var gaussian = []string{"--likelihood", "gaussian"}

// printBadFits sets each verdict beside the faults that a test file shows, which the verdict never sees.
func printBadFits(p *program) error {
	listed, err := suite.Read(*tables, "")
	if err != nil {
		return err
	}
	byName := map[string]suite.Table{}
	for _, t := range listed {
		byName[t.Name] = t
	}
	generated, rng := suite.Table{Target: "y", Train: p.path("hours-train.csv"), Test: p.path("hours-test.csv")}, random.New(*seed, "hours")
	if err := errors.Join(generate(generated.Train, hoursRows, hours, rng), generate(generated.Test, hoursRows, hours, rng)); err != nil {
		return err
	}
	byName["hours"] = generated

	fmt.Println("| Case | Faults on new rows | Verdict | First finding |\n|---|---|---|---|")
	var results ledger
	for _, bad := range badFits {
		if wanted(bad.name) {
			if err := p.judge(&results, bad.name, byName[bad.table], slices.Concat(gaussian, strings.Fields(bad.flags))); err != nil {
				return err
			}
		}
	}
	if wanted("folds") {
		if err := p.judgeFolds(&results, byName["process-yield"]); err != nil {
			return err
		}
	}
	if results.missed != nil {
		return fmt.Errorf("bad, and called ok: %s", strings.Join(results.missed, "; "))
	}
	return nil
}

// A ledger prints the cases, and remembers those that the verdict missed.
type ledger struct{ missed []string }

func (l *ledger) add(name string, faults []string, result warmchain.Result) {
	fmt.Printf("| %s | %s | %s | %s |\n", name, cmp.Or(strings.Join(faults, "; "), "none"), result.Verdict, firstFinding(result))
	if faults != nil && result.Verdict == "ok" {
		l.missed = append(l.missed, name)
	}
}

func (p *program) judge(results *ledger, name string, t suite.Table, flags []string) error {
	truth, err := p.readTruth(t)
	if err != nil {
		return err
	}
	attempt := func(p *program, name string, flags []string) (warmchain.Result, error) {
		result, err := p.fit(t, flags...)
		if err != nil {
			return result, err
		}
		faults, err := p.faults(t, truth)
		results.add(name, faults, result)
		return result, err
	}
	if result, err := attempt(p, name, flags); err != nil || result.Verdict == "ok" || !*followAdvice {
		return err
	}
	var diagnosis warmchain.Diagnosis
	if err := p.decode(&diagnosis, "diagnose", p.path("fit")); err != nil {
		return err
	}
	remedy := diagnosis.Remedies[0]
	advised := &program{folder: p.folder, flags: without(p.flags, remedy.Drop...)}
	_, err = attempt(advised, name+", as advised", append(without(flags, slices.Concat(remedy.Drop, remedy.Add)...), remedy.Add...))
	p.seconds += advised.seconds
	return err
}

func (p *program) judgeFolds(results *ledger, t suite.Table) error {
	var cv warmchain.CrossValidation
	if err := p.decode(&cv, p.arguments("cv", t, slices.Concat(gaussian, []string{"--folds", "3", "--budget", "3s"}))...); err != nil {
		return err
	}
	for i, fold := range cv.Folds {
		var faults []string
		if fold.Test.RMSE > badFoldRatio*fold.Linear.RMSE {
			faults = append(faults, fmt.Sprintf("RMSE %.3g, linear %.3g", fold.Test.RMSE, fold.Linear.RMSE))
		}
		results.add(fmt.Sprint("fold ", i+1), faults, *fold)
	}
	return nil
}
