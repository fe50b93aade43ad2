package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

const (
	startingRows = 30
	// Seeking pays for every label of a batch, even those after the one that hit.
	seekingBatch                  = 5
	learningBatch, learningRounds = 20, 3
)

// campaign is one user's labelling of a table.
type campaign struct {
	*rows
	seed           int
	labelled, pool []int
}

func (r *rows) shuffled(seed int) []int {
	return random.New(uint64(seed), "campaign").Perm(len(r.fields))
}

func (c *campaign) fit(ctx context.Context) (*warmchain.Model, error) {
	options := warmchain.Options{
		Frame: c.table(c.labelled).Frame, Target: c.columns[len(c.columns)-1], Task: "regression", TestSize: new(0.0), Seed: uint64(c.seed), Effort: *effort,
	}
	if *effort == 0 {
		options.Likelihood, options.Trials, options.Candidates, options.Chains = "gaussian", new(0), 4, 4
		options.Epochs, options.Warmup, options.Draws, options.Thin = 200, new(600), 64, 20
	}
	model, _, err := warmchain.FitModel(ctx, options)
	return model, err
}

// label fits the rows so far, and moves a suggested batch from the pool to them.
func (c *campaign) label(ctx context.Context, goal string, count int) error {
	model, err := c.fit(ctx)
	if err != nil {
		return err
	}
	batch, err := model.Suggest(ctx, c.table(c.pool), warmchain.SuggestOptions{Goal: goal, Count: count})
	for _, suggestion := range batch {
		c.labelled = append(c.labelled, c.pool[suggestion.Index])
	}
	c.pool = slices.DeleteFunc(slices.Clone(c.pool), func(row int) bool { return slices.Contains(c.labelled, row) })
	return err
}

// top marks the best hundredth of the rows, with any that tie with them.
func (r *rows) top() (isTop func(row int) bool, count int, err error) {
	y := make([]float64, len(r.fields))
	for row, fields := range r.fields {
		var ok bool
		if y[row], ok = fields[len(fields)-1].(float64); !ok {
			return nil, 0, fmt.Errorf("the target of row %d is not a number", row+1)
		}
	}
	sorted := slices.Sorted(slices.Values(y))
	least := sorted[len(y)-max(len(y)/100, 1)]
	return func(row int) bool { return y[row] >= least }, len(y) - slices.Index(sorted, least), nil
}

func printSeeking(ctx context.Context, paths []string) error {
	fmt.Println("| Table | Top rows | New labels, `max` | At random | Ratio | Each seed |\n|---|---|---|---|---|---|")
	for _, path := range paths {
		r, err := readRows(path)
		if err != nil {
			return err
		}
		isTop, tops, err := r.top()
		if err != nil {
			return err
		}
		var needed []float64
		for seed := range *seeds {
			// A start that held a top row would leave nothing to find.
			c := campaign{rows: r, seed: seed, labelled: slices.DeleteFunc(r.shuffled(seed), isTop)[:startingRows]}
			c.pool = slices.DeleteFunc(r.shuffled(seed), func(row int) bool { return slices.Contains(c.labelled, row) })
			for !slices.ContainsFunc(c.labelled, isTop) {
				if err := c.label(ctx, "max", seekingBatch); err != nil {
					return err
				}
			}
			needed = append(needed, float64(len(c.labelled)-startingRows))
		}
		// The first of k marked rows among n comes at (n + 1)/(k + 1), on average.
		atRandom := float64(len(r.fields)-startingRows+1) / float64(tops+1)
		fmt.Printf("| %s | %d | %s | %.1f | %.2f | %v |\n", filepath.Base(path), tops, withError("%.1f", needed), atRandom, stat.Mean(needed, nil)/atRandom, needed)
	}
	return nil
}

func printLearning(ctx context.Context, paths []string) error {
	fmt.Println("| Table | RMSE, `learn` | At random | Difference | LPPD, `learn` | At random | Difference |\n|---|---|---|---|---|---|---|")
	for _, path := range paths {
		r, err := readRows(path)
		if err != nil {
			return err
		}
		var columns [6][]float64
		for seed := range *seeds {
			chosen, atRandom, err := r.learn(ctx, seed)
			if err != nil {
				return err
			}
			for i, score := range []float64{chosen.RMSE, atRandom.RMSE, chosen.RMSE - atRandom.RMSE, chosen.LPPD, atRandom.LPPD, chosen.LPPD - atRandom.LPPD} {
				columns[i] = append(columns[i], score)
			}
		}
		fmt.Printf("| %s |", filepath.Base(path))
		for _, scores := range columns {
			fmt.Printf(" %s |", withError("%.2f", scores))
		}
		fmt.Println()
	}
	return nil
}

// learn scores both ways of choosing from one start, on a quarter of the rows that is never in the pool.
func (r *rows) learn(ctx context.Context, seed int) (chosen, atRandom *warmchain.Scores, err error) {
	order := r.shuffled(seed)
	held, open := order[:len(order)/4], order[len(order)/4:]
	score := func(labelled []int) (*warmchain.Scores, error) {
		model, err := (&campaign{rows: r, seed: seed, labelled: labelled}).fit(ctx)
		if err != nil {
			return nil, err
		}
		return model.Evaluate(ctx, r.table(held), warmchain.EvaluateOptions{})
	}
	c := campaign{r, seed, slices.Clone(open[:startingRows]), open[startingRows:]}
	for range learningRounds {
		if err := c.label(ctx, "learn", learningBatch); err != nil {
			return nil, nil, err
		}
	}
	if chosen, err = score(c.labelled); err == nil {
		atRandom, err = score(open[:len(c.labelled)])
	}
	return chosen, atRandom, err
}

func withError(format string, values []float64) string {
	mean, sd := stat.MeanStdDev(values, nil)
	return fmt.Sprintf(format+" ± "+format, mean, stat.StdErr(sd, float64(len(values))))
}
