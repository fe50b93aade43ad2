// Command published reruns the published benchmarks of docs/benchmarks/accuracy.md.
//
//	go run ./bench/quality/published -data FOLDER scores|ensembles|starts
//
// The folder holds the data sets that the page lists.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"slices"
	"strings"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/bench/quality/suite"
)

var (
	data    = flag.String("data", "", "the folder of data sets")
	only    = flag.String("tasks", "", "run only these tasks, separated by commas")
	repeats = flag.Int("seeds", len(seeds), "the number of seeds")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background(), flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, table string) error {
	if *data == "" || *repeats < 1 {
		return errors.New("name the folder of data sets with -data, and ask for at least one seed")
	}
	switch table {
	case "scores":
		_, err := printScores(ctx)
		return err
	case "starts":
		return printStarts(ctx)
	case "ensembles":
		firstRuns, err := printScores(ctx)
		if err != nil {
			return err
		}
		return printEnsembles(ctx, firstRuns)
	}
	return errors.New("choose a table: scores, ensembles or starts")
}

func listed(list, name string) bool {
	return list == "" || slices.Contains(strings.Split(list, ","), name)
}

func chosenTasks() []task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t task) bool { return !listed(*only, t.name) })
}

func fit(ctx context.Context, options warmchain.Options) (result *warmchain.Result, err error) {
	err = suite.InScratch(func(folder string) error {
		options.Out = folder
		result, err = warmchain.Fit(ctx, options)
		return err
	})
	return result, err
}
