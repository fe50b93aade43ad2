//go:build unix

// Command refit compares fit --from with a fresh fit, when a table has gained a tenth more rows.
//
//	go run ./bench/quality/refit [-seeds N] [-effort F] TRAIN,TEST,TARGET...
//
// TRAIN is a CSV file with a header and one row on each line. The earlier run gets ten of every eleven of its rows.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain"
)

func main() {
	seeds := flag.Int("seeds", 3, "fits of each kind")
	effort := flag.Float64("effort", 1, "of every fit")
	flag.Parse()
	fmt.Println("| Table | Earlier run's LPPD | Fresh | `--from` | `--from` less fresh ± s.e. | Fresh, core-seconds | `--from` | Ratio |\n|---|---|---|---|---|---|---|---|")
	for _, table := range flag.Args() {
		parts := strings.Split(table, ",")
		if len(parts) != 3 {
			log.Fatalf("%q is not TRAIN,TEST,TARGET", table)
		}
		if err := compare(warmchain.Options{Data: parts[0], Test: parts[1], Target: parts[2], Effort: *effort}, *seeds); err != nil {
			log.Fatal(err)
		}
	}
}

// fits has the test LPPD and the processor time of one kind of fit, by seed.
type fits struct{ lppd, seconds []float64 }

func (f *fits) add(options warmchain.Options) error {
	before := processorSeconds()
	result, err := warmchain.Fit(context.Background(), options)
	if err == nil {
		f.lppd, f.seconds = append(f.lppd, result.Test.LPPD), append(f.seconds, processorSeconds()-before)
	}
	return err
}

func compare(options warmchain.Options, seeds int) (err error) {
	folder, err := os.MkdirTemp("", "warmchain-refit-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	fewer, err := mostRows(options.Data)
	if err != nil {
		return err
	}
	var earlier, fresh, continued fits
	var gaps []float64
	options.Force, options.Threads, options.Out = true, 1, filepath.Join(folder, "later")
	for seed := range seeds {
		options.Seed = uint64(seed)
		first, next := options, options
		first.DataReader, first.Out = bytes.NewReader(fewer), filepath.Join(folder, "earlier")
		next.From = first.Out
		if err := errors.Join(earlier.add(first), fresh.add(options), continued.add(next)); err != nil {
			return err
		}
		gaps = append(gaps, continued.lppd[seed]-fresh.lppd[seed])
	}
	mean := func(values []float64) float64 { return stat.Mean(values, nil) }
	fmt.Printf("| %s | %.4f | %.4f | %.4f | %+.4f ± %.4f | %.1f | %.1f | %.2f |\n", filepath.Base(options.Data),
		mean(earlier.lppd), mean(fresh.lppd), mean(continued.lppd), mean(gaps), stat.StdErr(stat.StdDev(gaps, nil), float64(seeds)),
		mean(fresh.seconds), mean(continued.seconds), mean(continued.seconds)/mean(fresh.seconds))
	return nil
}

// mostRows is the table without every eleventh row.
func mostRows(path string) (kept []byte, err error) {
	text, err := os.ReadFile(path)
	for i, line := range bytes.SplitAfter(text, []byte("\n")) {
		if i == 0 || i%11 != 0 {
			kept = append(kept, line...)
		}
	}
	return kept, err
}

func processorSeconds() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
