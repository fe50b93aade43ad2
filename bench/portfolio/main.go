// Command portfolio searches configurations over a folder of tables, and writes those that fit should try first.
//
//	go run ./bench/portfolio -folder FOLDER -journal FILE -out internal/fit/plan/portfolio.json
//	go run ./bench/portfolio -folder FOLDER -journal FILE -compare
//
// It reads only the training files. Run it again with the same journal to resume.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"
	"slices"

	"github.com/warmchain/warmchain/bench/suite"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/plan"
)

var (
	folder         = flag.String("folder", "", "the folder of tables")
	only           = flag.String("only", "", "use only these tables, separated by commas")
	journalPath    = flag.String("journal", "", "the file that keeps finished fits")
	out            = flag.String("out", "", "the file to write the portfolio to")
	configurations = flag.Int("configurations", 9, "the number in the first round")
	rounds         = flag.Int("rounds", 2, "each keeps a third of the configurations, and gives them three times the effort")
	effort         = flag.Float64("effort", 0.15, "the effort of a fit in the first round")
	compare        = flag.Bool("compare", false, "compare each table's portfolio, made without it, with random search")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	if *folder == "" || *out == "" && !*compare || *configurations < 1 || *rounds < 1 {
		return errors.New("give -folder, and -out or -compare, with at least one configuration and round")
	}
	tables, err := suite.Read(*folder, *only)
	if err != nil {
		return err
	}
	journal, err := suite.OpenJournal(*journalPath)
	if err != nil {
		return err
	}
	if *compare {
		return printComparison(ctx, journal, tables)
	}
	portfolio, err := searchOver(ctx, journal, tables)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(portfolio, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(*out, append(text, '\n'), 0o666)
}

func optionsFor(portfolio []plan.Configuration, effort float64, seed uint64) (options plan.Options) {
	options.Portfolio, options.Effort, options.Seed = portfolio, effort, seed
	return options
}

// searchOver gives each round another fold, so that luck on one does not carry over.
func searchOver(ctx context.Context, journal *suite.Journal, tables []suite.Table) ([]plan.Configuration, error) {
	field := append([]plan.Configuration{start}, draw(random.New(0, "configurations"), *configurations-1)...)
	return search(field, *rounds, func(c plan.Configuration, round int) ([]float64, error) {
		return journal.Losses(ctx, tables, func(suite.Table) plan.Options {
			return optionsFor([]plan.Configuration{c}, effortIn(round), uint64(round))
		})
	})
}

// printComparison fits a fold that no round saw, at the last round's effort.
func printComparison(ctx context.Context, journal *suite.Journal, tables []suite.Table) error {
	leftOut, drawn := map[string][]plan.Configuration{}, map[string][]plan.Configuration{}
	for i, t := range tables {
		portfolio, err := searchOver(ctx, journal, slices.Delete(slices.Clone(tables), i, i+1))
		if err != nil {
			return err
		}
		leftOut[t.Name], drawn[t.Name] = portfolio, draw(random.New(0, "random search", i), mostMembers)
	}
	losses := func(portfolios map[string][]plan.Configuration) ([]float64, error) {
		return journal.Losses(ctx, tables, func(t suite.Table) plan.Options {
			return optionsFor(portfolios[t.Name], effortIn(*rounds-1), uint64(*rounds))
		})
	}
	usual, err := losses(leftOut)
	if err != nil {
		return err
	}
	changed, err := losses(drawn)
	if err != nil {
		return err
	}
	suite.PrintHeader(append([]string{"In place of the portfolio"}, suite.ChangeColumns...)...)
	suite.PrintRow(append([]string{"Random search"}, suite.Change(tables, changed, usual)...)...)
	return nil
}
