package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

// point is one row of a wavy curve with noise of sd 0.1.
type point struct {
	row     int
	x, z, y float64
}

// waveTable writes 160 points, each as line formats it, and returns the file's path.
func waveTable(t *testing.T, header string, line func(point) string) string {
	t.Helper()
	rng := random.New(1, "wave")
	lines := []string{header}
	for row := range 160 {
		x, z := float64(row)/32, float64(row%7)
		lines = append(lines, line(point{row, x, z, math.Sin(2*x) + 0.1*z + 0.1*rng.NormFloat64()}))
	}
	return textFile(t, "table.csv", strings.Join(lines, "\n")+"\n")
}

func cleanLine(p point) string { return fmt.Sprintf("%g,%g,%.5f", p.x, p.z, p.y) }

func cleanTable(t *testing.T) string { return waveTable(t, "x,z,y", cleanLine) }

func textFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// briefly are the flags of a small run that still fits the wave well.
var briefly = strings.Fields("--target y --hidden 8,8 --trials 2 --candidates 3 --chains 2 --epochs 300 --warmup 400 --draws 40 --thin 10")

// fitted is a run that a test made.
type fitted struct {
	warmchain.Result
	folder, notices string
}

// fitBriefly runs fit; flags come last, and so beat those of briefly.
func fitBriefly(t *testing.T, table string, flags ...string) fitted {
	t.Helper()
	return fitWith(t, table, slices.Concat(briefly, flags)...)
}

func fitWith(t *testing.T, table string, flags ...string) fitted {
	t.Helper()
	run := fitted{folder: filepath.Join(t.TempDir(), "run")}
	got := succeed(t, lastOfEach(append([]string{"fit", table, "--json", "--out", run.folder}, flags...))...)
	run.notices = got.stderr
	decodeInto(t, got.stdout, &run.Result)
	return run
}

func decodeInto(t *testing.T, text string, value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
}

// predicted returns the output of predict by column.
func (f fitted) predicted(t *testing.T, table string, flags ...string) map[string][]string {
	t.Helper()
	output := succeed(t, append([]string{"predict", f.folder, table}, flags...)...).stdout
	records, err := csv.NewReader(strings.NewReader(output)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	columns := map[string][]string{}
	for _, record := range records[1:] {
		for i, name := range records[0] {
			columns[name] = append(columns[name], record[i])
		}
	}
	return columns
}

func finiteNumbers(t *testing.T, texts []string) []float64 {
	t.Helper()
	if len(texts) == 0 {
		t.Fatal("the column is missing")
	}
	var values []float64
	for _, text := range texts {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			t.Fatalf("%q is not a finite number", text)
		}
		values = append(values, value)
	}
	return values
}
