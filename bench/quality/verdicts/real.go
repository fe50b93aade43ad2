package main

import (
	"fmt"

	"github.com/warmchain/warmchain/bench/quality/suite"
)

// leastShareOK is 13 tables of 15.
const leastShareOK = 0.86

// printRealTables fits each training file, whose own split gives the verdict its rows.
func printRealTables(p *program) error {
	listed, err := suite.Read(*tables, *only)
	if err != nil {
		return err
	}
	suite.PrintHeader("Table", "Likelihood", "Verdict", "First finding")
	var passed, all int
	for _, t := range listed {
		result, err := p.fit(t)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s | %s |\n", t.Name, result.Likelihood, result.Verdict, firstFinding(result))
		if all++; result.Verdict == "ok" {
			passed++
		}
	}
	fmt.Printf("\n%d of %d are ok\n", passed, all)
	if float64(passed) < leastShareOK*float64(all) {
		return fmt.Errorf("under %.0f%% of the tables are ok", 100*leastShareOK)
	}
	return nil
}
