package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

func TestRowsOfNearlyNoWeightGiveTheFitOfNoWeight(t *testing.T) {
	fit := func(slight string) (result warmchain.Result, diagnosis warmchain.Diagnosis) {
		rng, text := random.New(1, "two lines"), "x,y,w\n"
		for range 300 {
			x, other := rng.NormFloat64(), rng.NormFloat64()
			text += fmt.Sprintf("%.3f,%.3f,1\n%.3f,%.3f,%s\n", x, 3*x+0.3*rng.NormFloat64(), other, 10-3*other, slight)
		}
		data, folder := filepath.Join(t.TempDir(), "rows.csv"), filepath.Join(t.TempDir(), "run")
		check(t, os.WriteFile(data, []byte(text), 0o666))
		const flags = "--target y --weight w --hidden 4 --inputs standard --chains 2 --epochs 100 --warmup 300 --draws 100 --thin 5 --json"
		decodeInto(t, succeed(t, append([]string{"fit", data, "--out", folder}, strings.Fields(flags)...)...).stdout, &result)
		decodeInto(t, succeed(t, "diagnose", folder, "--json").stdout, &diagnosis)
		return result, diagnosis
	}
	want, _ := fit("0")
	got, diagnosis := fit("1e-6")
	// The two have different test rows, 45 of each, so their LPPDs differ by a standard error of about 0.15.
	if got.Verdict != want.Verdict || math.Abs(got.Test.LPPD-want.Test.LPPD) > 0.45 {
		t.Errorf("got %s with an LPPD of %.3f (%v), want %s with %.3f", got.Verdict, got.Test.LPPD, got.Findings, want.Verdict, want.Test.LPPD)
	}
	if rows := diagnosis.Calibration.Rows; rows < 70 || rows > 110 {
		t.Errorf("calibration counts %d rows, and about 90 test and validation rows have any weight", rows)
	}
}
