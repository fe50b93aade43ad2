package model

import (
	"context"
	"sync"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// An Adder adds rows to totals, a part of a table at a time. Neither the threads nor the parts change a number.
type Adder struct {
	// Wild counts the rows whose mean a transform has made wild.
	Wild int

	seed          uint64
	threads, done int
	terms         []predictive.Term
	wild          []bool
	scratch       sync.Pool
}

type adderScratch struct {
	runner     *Runner
	summarizer *predictive.Summarizer
}

// NewAdder returns an Adder that shares the model's draws. Threads of 0 means every core.
func (m *Model) NewAdder(seed uint64, threads int) *Adder {
	together, mixture := 2*Threads(threads)*BlockRows, m.Mixture()
	a := &Adder{seed: seed, threads: threads, terms: make([]predictive.Term, together), wild: make([]bool, together)}
	a.scratch.New = func() any { return &adderScratch{m.NewRunner(), predictive.NewSummarizer(mixture, nil)} }
	return a
}

// Add adds each row to the total that of gives for it, which must be of the model's Mixture. A row's weight plays no part.
func (a *Adder) Add(ctx context.Context, rows Rows, of func(row int) *predictive.Total) error {
	for first := 0; first < rows.Len(); first += len(a.terms) {
		part := rows.Slice(first, min(first+len(a.terms), rows.Len()))
		terms := a.terms[:part.Len()]
		for i := range terms {
			of(first + i).Start(&terms[i])
		}
		simulate := func(from, to int) {
			s, _ := a.scratch.Get().(*adderScratch)
			defer a.scratch.Put(s)
			s.runner.Each(part.Slice(from, to).X, func(row int, heads []float32) {
				at := from + row
				a.wild[at] = terms[at].Simulate(s.summarizer, heads, part.At(at).Conditions, random.New(a.seed, "total", a.done+at))
			})
		}
		if err := InBlocks(ctx, len(terms), a.threads, func() func(from, to int) { return simulate }); err != nil {
			return err
		}
		for i := range terms {
			if terms[i].Add(); a.wild[i] {
				a.Wild++
			}
		}
		a.done += len(terms)
	}
	return nil
}
