// Command questions reruns the figures of explain, suggest and effect in docs/benchmarks.
//
//	go run ./bench/quality/questions -train FILE -test FILE -target COL explain
//	go run ./bench/quality/questions max|learn|ranges TABLE...
//	go run ./bench/quality/questions effect [DESIGN...]
//
// The target of each TABLE is its last column.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
)

var (
	train  = flag.String("train", "", "for explain: the table to fit")
	test   = flag.String("test", "", "for explain: the table whose first 100 rows are explained")
	target = flag.String("target", "", "for explain: the target")
	effort = flag.Float64("effort", 0, "of each fit; by default fit's own for explain and effect, and a small fixed plan for the others")
	seeds  = flag.Int("seeds", 10, "the number of starts, for max, learn and ranges")
	tables = flag.Int("tables", 100, "for effect: the number of tables of each design")
	first  = flag.Int("first", 0, "for effect: the seed of the first table")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background(), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 1 && args[0] == "explain":
		return timeExplain(ctx)
	case len(args) > 1 && args[0] == "max" && *seeds > 1:
		return printSeeking(ctx, args[1:])
	case len(args) > 1 && args[0] == "learn" && *seeds > 1:
		return printLearning(ctx, args[1:])
	case len(args) > 1 && args[0] == "ranges" && *seeds > 1:
		return printRanges(ctx, args[1:])
	case len(args) > 0 && args[0] == "effect" && *tables > 1:
		return printEffects(ctx, args[1:])
	}
	return errors.New("ask for explain or effect, or for max, learn or ranges with some tables and at least two seeds")
}
