// Command tables reruns the figures on real tables in docs/benchmarks/accuracy.md.
//
//	go run ./bench/quality/tables -folder FOLDER -binary WARMCHAIN scores|ablations|idle|levels
//
// Package suite describes the folder.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"runtime"

	"github.com/warmchain/warmchain/bench/quality/suite"
)

var (
	folder      = flag.String("folder", "", "the folder of tables")
	only        = flag.String("only", "", "use only these tables, separated by commas")
	binary      = flag.String("binary", "warmchain", "the command to score")
	effort      = flag.Float64("effort", 1, "of each fit")
	threads     = flag.Int("threads", runtime.GOMAXPROCS(0), "of each fit by the command")
	seed        = flag.Uint64("seed", 0, "decides the fits, and the first fold of an ablation")
	folds       = flag.Uint64("folds", 3, "of each table, for an ablation")
	variants    = flag.String("variants", "", "run only these ablations, separated by commas")
	journalPath = flag.String("journal", "", "a file that keeps an ablation's finished fits")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background(), flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, part string) error {
	if part == "levels" {
		return printLevels(ctx)
	}
	overTables := map[string]func(context.Context, []suite.Table) error{"scores": printScores, "ablations": printAblations, "idle": printIdle}[part]
	if overTables == nil || *folder == "" {
		return errors.New("choose levels, or give -folder and choose scores, ablations or idle")
	}
	tables, err := suite.Read(*folder, *only)
	if err != nil {
		return err
	}
	return overTables(ctx, tables)
}
