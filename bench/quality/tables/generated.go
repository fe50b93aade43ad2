package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/warmchain/warmchain/bench/quality/suite"
	"github.com/warmchain/warmchain/internal/base/random"
)

const idleColumns = 50

// printIdle fits each table as it is, and with columns of noise.
func printIdle(ctx context.Context, tables []suite.Table) error {
	suite.PrintHeader("Table", "CRPS or log loss", fmt.Sprintf("With %d columns of noise", idleColumns), "Change")
	for _, t := range tables {
		train, test, err := readSplit(t)
		if err != nil {
			return err
		}
		plain, err := score(ctx, t, train, test)
		if err != nil {
			return err
		}
		rng := random.New(*seed, "idle columns")
		noisy, err := score(ctx, t, train.withNoise(rng), test.withNoise(rng))
		if err != nil {
			return err
		}
		suite.PrintRow(t.Name, fmt.Sprintf("%.4g", plain.loss), fmt.Sprintf("%.4g", noisy.loss), fmt.Sprintf("%+.1f%%", 100*(noisy.loss/plain.loss-1)))
	}
	return nil
}

func (r records) withNoise(rng *rand.Rand) (wider records) {
	for line, record := range r {
		record = slices.Clone(record)
		for i := range idleColumns {
			if line == 0 {
				record = append(record, "noise"+strconv.Itoa(i))
			} else {
				record = append(record, number(rng.NormFloat64()))
			}
		}
		wider = append(wider, record)
	}
	return wider
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', 5, 64) }

// printLevels fits y = effect of the level + x + noise, with effects and noise standard normal. The closed
// form knows the slope and both variances, and predicts an effect as the sum of its n residuals over n + 1.
func printLevels(ctx context.Context) error {
	const count, rowsEach, testRowsEach = 2000, 5, 2
	rng, header := random.New(*seed, "levels"), []string{"level", "x", "y"}
	train, test, squares := records{header}, records{header}, 0.0
	for level := range count {
		effect, sum := rng.NormFloat64(), 0.0
		for i := range rowsEach + testRowsEach {
			x, residual := rng.NormFloat64(), effect+rng.NormFloat64()
			record := []string{"L" + strconv.Itoa(level), number(x), number(x + residual)}
			if i < rowsEach {
				train, sum = append(train, record), sum+residual
				continue
			}
			miss := residual - sum/(rowsEach+1)
			test, squares = append(test, record), squares+miss*miss
		}
	}
	got, err := score(ctx, suite.Table{Target: "y"}, train, test)
	if err != nil {
		return err
	}
	closedForm := math.Sqrt(squares / (count * testRowsEach))
	suite.PrintHeader("RMSE", "Of the closed form", "Ratio", "90% coverage", "Verdict")
	suite.PrintRow(fmt.Sprintf("%.4f", got.rmse), fmt.Sprintf("%.4f", closedForm), fmt.Sprintf("%.3f", got.rmse/closedForm), fmt.Sprintf("%.3f", got.coverage), got.Verdict)
	return nil
}
