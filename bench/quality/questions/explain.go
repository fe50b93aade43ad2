package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/warmchain/warmchain"
)

const explainedRows = 100

// timeExplain times what the command does: opening the run, reading the rows, and writing their effects.
func timeExplain(ctx context.Context) error {
	rows, err := readRows(*test)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "warmchain-questions-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	result, err := warmchain.Fit(ctx, warmchain.Options{Data: *train, Target: *target, Effort: *effort, Out: folder})
	if err != nil {
		return err
	}
	explained := rows.table(rows.all()[:min(len(rows.fields), explainedRows)])
	started := time.Now()
	model, err := warmchain.Open(folder)
	if err != nil {
		return err
	}
	if err := model.ExplainCSV(ctx, io.Discard, explained, warmchain.ExplainOptions{}); err != nil {
		return err
	}
	fmt.Printf("%d rows of %d columns explained in %.1f s on %d threads (hidden %v, %s, %d draws); the fit took %.1f s\n",
		explained.Frame.Len(), len(model.Describe().Columns), time.Since(started).Seconds(), runtime.GOMAXPROCS(0),
		result.Hidden, result.Likelihood, result.ModelDraws, result.Seconds.Total)
	return nil
}
