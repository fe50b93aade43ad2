package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// leastShareOK is 13 tables of 15.
const leastShareOK = 0.86

type table struct {
	Target      string `json:"target"`
	train, test string
}

func realTables() (byName map[string]table, err error) {
	text, err := os.ReadFile(filepath.Join(*tables, "tables.json"))
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &byName)
	for name, t := range byName {
		byName[name] = table{t.Target, filepath.Join(*tables, name+"-train.csv"), filepath.Join(*tables, name+"-test.csv")}
	}
	return byName, err
}

// printRealTables fits each training file, whose own split gives the verdict its rows.
func printRealTables(p *program) error {
	byName, err := realTables()
	if err != nil {
		return err
	}
	fmt.Println("| Table | Likelihood | Verdict | First finding |\n|---|---|---|---|")
	var passed, all int
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if !wanted(name) {
			continue
		}
		result, err := p.fit(byName[name])
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s | %s |\n", name, result.Likelihood, result.Verdict, firstFinding(result))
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
