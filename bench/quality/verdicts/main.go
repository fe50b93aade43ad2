// Command verdicts reruns the tables of docs/benchmarks/components.md: whether bad fits are caught, and sound ones let through.
//
//	go run ./bench/quality/verdicts [-program PATH] [-tables FOLDER] bad|generated|real [more flags of fit]
//
// Package suite describes the folder.
// The status is 1 if a bad fit is called ok, or too many sound ones are not.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
)

var (
	binary       = flag.String("program", "warmchain", "the command to judge")
	tables       = flag.String("tables", "", "the folder of real tables")
	only         = flag.String("only", "", "run only these cases, kinds or tables, separated by commas")
	fits         = flag.Int("fits", 100, "the number of generated fits")
	seed         = flag.Uint64("seed", 0, "of the generated tables")
	followAdvice = flag.Bool("advice", false, "fit a bad case again as its first remedy says")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	parts := map[string]func(*program) error{"bad": printBadFits, "generated": printGenerated, "real": printRealTables}
	if len(args) == 0 || parts[args[0]] == nil {
		return errors.New("choose a table: bad, generated or real")
	}
	if args[0] != "generated" && *tables == "" {
		return errors.New("name the folder of real tables with -tables")
	}
	folder, err := os.MkdirTemp("", "verdicts")
	if err != nil {
		return err
	}
	p := &program{folder: folder, flags: args[1:]}
	err = parts[args[0]](p)
	fmt.Printf("\n%.0f core-seconds\n", p.seconds)
	return errors.Join(err, os.RemoveAll(folder))
}

func wanted(name string) bool { return *only == "" || slices.Contains(strings.Split(*only, ","), name) }
