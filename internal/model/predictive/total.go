package predictive

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/data/outcome"
)

const (
	// The first exactRows of a total are simulated afresh in every world. A later row deals sharedOutcomes among the worlds
	// at random, each within its draw. Every world is still a true sample of the total, and the rows' errors average out.
	exactRows, sharedOutcomes = 256, 1024
	// largestTerm leaves room for sums and squares of values that a logarithm has made wild.
	largestTerm = 1e140
)

// A Total is the distribution of the sum of some rows' outcomes or, for classes, of each class's count.
// Its moments are exact. The rest comes from simulated worlds, in each of which all the rows share one draw.
// Its memory does not grow with the rows.
type Total struct {
	weights []float64
	classes int
	copies  int // worlds for each draw
	rows    int

	means []float64   // [output*draws+draw]
	noise []float64   // the draws' mean variance, by output
	sums  [][]float64 // [output][copy*draws+draw]
}

// NewTotal is the total of no rows, in at least so many worlds.
func NewTotal(m Mixture, worlds int) *Total {
	draws := len(m.Weights)
	t := &Total{
		weights: m.Weights, classes: m.Classes(), copies: (worlds + draws - 1) / draws,
		means: make([]float64, m.Outputs()*draws), noise: make([]float64, m.Outputs()),
	}
	for range m.Outputs() {
		t.sums = append(t.sums, make([]float64, t.copies*draws))
	}
	return t
}

// Rows counts the terms that have been started.
func (t *Total) Rows() int { return t.rows }

// A Term is one row's part in a Total. Terms are started and added in order, and may be simulated on any goroutine in between.
type Term struct {
	total        *Total
	means, noise []float64
	outcomes     []float64 // [version*draws+draw]
	versions     []int     // the one that each copy takes
}

// Start makes term the next row's, reusing its memory.
func (t *Total) Start(term *Term) {
	draws, versions := len(t.weights), t.copies
	if t.rows++; t.rows > exactRows {
		versions = min(versions, (sharedOutcomes+draws-1)/draws)
	}
	term.total, term.versions = t, term.versions[:0]
	term.outcomes = slices.Grow(term.outcomes[:0], versions*draws)[:versions*draws]
	for i := range t.copies {
		term.versions = append(term.versions, i%versions)
	}
}

// Simulate fills in the term from its row's heads, and reports whether a transform has made the row's mean wild.
func (term *Term) Simulate(s *Summarizer, heads []float32, given outcome.Conditions, rng *rand.Rand) (wild bool) {
	t, draws := term.total, len(term.total.weights)
	s.Load(heads, given)
	term.means, term.noise = term.means[:0], term.noise[:0]
	for output := range t.noise {
		var variance float64 // of a class's 0 or 1
		for draw, weight := range t.weights {
			mean := clamp(s.DrawMean(draw, output), -largestTerm, largestTerm)
			term.means, variance = append(term.means, mean), variance+weight*mean*(1-mean)
		}
		term.noise = append(term.noise, variance)
	}
	if t.classes == 0 {
		mean, aleatoric, _ := s.row.Moments()
		term.noise[0], wild = math.Pow(min(aleatoric, largestTerm), 2), s.wild(mean)
	}
	for i := range term.outcomes {
		term.outcomes[i] = clamp(s.mixture.FollowUp.Counted(s.Simulate(i%draws, rng)), -largestTerm, largestTerm)
	}
	rng.Shuffle(len(term.versions), func(i, j int) { term.versions[i], term.versions[j] = term.versions[j], term.versions[i] })
	return wild
}

// Add adds a simulated term to its Total.
func (term *Term) Add() {
	t, draws := term.total, len(term.total.weights)
	floats.Add(t.means, term.means)
	floats.Add(t.noise, term.noise)
	for i, version := range term.versions {
		outcomes := term.outcomes[version*draws:][:draws]
		if t.classes == 0 {
			floats.Add(t.sums[0][i*draws:][:draws], outcomes)
			continue
		}
		for draw, class := range outcomes {
			t.sums[int(class)][i*draws+draw]++
		}
	}
}

// Moments gives the mean and sd of one of Mixture.Outputs, by the law of total variance. They are NaN if the rows have none.
func (t *Total) Moments(output int) (mean, sd float64) {
	if math.IsNaN(t.noise[output]) {
		return math.NaN(), math.NaN()
	}
	mean, doubt := stat.PopMeanVariance(t.means[output*len(t.weights):][:len(t.weights)], t.weights)
	return mean, saturate(math.Sqrt(max(doubt, 0) + t.noise[output]))
}

// Worlds are the simulated values of a total, in rising order.
type Worlds struct{ sums, weights []float64 }

// Worlds are those of one of Mixture.Outputs.
func (t *Total) Worlds(output int) Worlds {
	w := Worlds{slices.Clone(t.sums[output]), slices.Repeat(t.weights, t.copies)}
	stat.SortWeighted(w.sums, w.weights)
	return w
}

// Quantile returns the least total that is not exceeded with probability p.
func (w Worlds) Quantile(p float64) float64 {
	return stat.Quantile(p, stat.Empirical, w.sums, w.weights)
}

// CDF returns the probabilities of a total below y, and of one no larger. Sums such as 0.1 + 0.2 and 0.3 count as equal.
func (w Worlds) CDF(y float64) (below, atMost float64) {
	rounding := 1e-12 * math.Abs(y)
	share := func(limit float64) float64 {
		count, _ := slices.BinarySearch(w.sums, limit)
		return min(floats.Sum(w.weights[:count])/floats.Sum(w.weights), 1)
	}
	return share(y - rounding), share(math.Nextafter(y+rounding, math.Inf(1)))
}
