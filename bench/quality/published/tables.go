package main

import (
	"path/filepath"
	"time"

	"github.com/warmchain/warmchain"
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
}

var tasks = []task{
	{name: "bike-paper", file: "bike.csv", target: "cnt", heldOut: 3000, hidden: []int{16, 16}, budget: 60 * time.Second},
	{name: "protein-paper", file: "protein.csv", target: "RMSD", heldOut: 7500, hidden: []int{16, 16}, budget: 120 * time.Second},
	{name: "bike", file: "bike-train.csv", testFile: "bike-test.csv", target: "cnt", budget: 120 * time.Second},
	{name: "airfoil", file: "airfoil-train.csv", testFile: "airfoil-test.csv", target: "target", budget: 30 * time.Second},
	{name: "concrete", file: "concrete.data", target: "c9", budget: 10 * time.Second},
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
