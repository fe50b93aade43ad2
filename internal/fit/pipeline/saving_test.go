package pipeline_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"path/filepath"
	"testing"
	"time"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/record"
)

var bikeTable = flag.String("bike", "", "the hourly Bike Sharing `table`, whose target is cnt, for BenchmarkSaving")

// BenchmarkSaving times every save of a default fit on one thread: encoding, checksum, write and syncs.
func BenchmarkSaving(b *testing.B) {
	if *bikeTable == "" {
		b.Skip("name the table with -bike")
	}
	planned := plannedRun(b, warmchain.Options{Data: *bikeTable, Target: "cnt"})
	problem, err := planned.Problem()
	if err != nil {
		b.Fatal(err)
	}
	var saving time.Duration
	saves := 0
	timedWrite := func(path string, write func(io.Writer) error) error {
		defer func(start time.Time) { saving, saves = saving+time.Since(start), saves+1 }(time.Now())
		return atomicfile.Write(path, write)
	}
	for b.Loop() {
		run, err := record.Create(filepath.Join(b.TempDir(), "run"), false, planned.Manifest, problem.Rows, timedWrite)
		if err != nil {
			b.Fatal(err)
		}
		err = executor.Local(b.Context(), pipeline.New(run).Stages(), 1)
		run.Close()
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(100*saving.Seconds()/b.Elapsed().Seconds(), "%saving")
	b.ReportMetric(float64(saves)/float64(b.N), "saves/op")
}

// plannedRun stops a fit at its first step.
func plannedRun(b *testing.B, options warmchain.Options) *record.Run {
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	options.Out, options.Progress = filepath.Join(b.TempDir(), "run"), func(warmchain.Progress) { stop() }
	if _, err := warmchain.Fit(ctx, options); !errors.Is(err, context.Canceled) {
		b.Fatal(err)
	}
	run, err := record.Open(options.Out)
	if err != nil {
		b.Fatal(err)
	}
	return run
}
