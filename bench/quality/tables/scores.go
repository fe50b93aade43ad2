package main

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/bench/quality/suite"
)

// printScores gives each table's scores as ratios to CatBoost's.
func printScores(ctx context.Context, tables []suite.Table) error {
	suite.PrintHeader("Table", "Likelihood", "CRPS or log loss", "RMSE", "90% coverage", "Verdict", "Core-seconds", "CatBoost's")
	var losses, errors, seconds, peerSeconds []float64
	for _, t := range tables {
		train, test, err := readSplit(t)
		if err != nil {
			return err
		}
		s, err := score(ctx, t, train, test)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		loss := s.loss / (t.CatBoost["crps"] + t.CatBoost["log_loss"])
		losses, seconds, peerSeconds = append(losses, loss), append(seconds, s.seconds), append(peerSeconds, t.CatBoost["seconds"])
		rmse, coverage := "", ""
		if s.rmse > 0 {
			errors = append(errors, s.rmse/t.CatBoost["rmse"])
			rmse, coverage = ratio(errors[len(errors)-1]), ratio(s.coverage)
		}
		suite.PrintRow(t.Name, s.Likelihood, ratio(loss), rmse, coverage, s.Verdict, duration(s.seconds), duration(t.CatBoost["seconds"]))
	}
	suite.PrintRow("Geometric mean, or sum", "", ratio(stat.GeometricMean(losses, nil)), ratio(stat.GeometricMean(errors, nil)), "", "",
		duration(floats.Sum(seconds)), duration(floats.Sum(peerSeconds)))
	return nil
}

func ratio(x float64) string { return fmt.Sprintf("%.3f", x) }

func duration(seconds float64) string {
	if seconds == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f", seconds)
}
