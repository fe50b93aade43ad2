// Package effects is what a row shares with others, added to a network's outputs: its group's effect, and the drift
// of the whole table and of its series through time. What no row informs is drawn from the learned prior.
package effects

import (
	"errors"
	"math"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Spec says which effects a model has. Its zero value has none.
//
// A row ends with its keys, each only if the model has that effect: the group, the series, and the time.
// A group or series is an index, or a negative number that stands for the name of a new one.
// Time counts knots from the first.
type Spec struct {
	Groups int `json:"groups,omitempty"`
	// Traits, in a fitted model, say what to expect of a new group.
	Traits *Traits `json:"traits,omitempty"`
	// Knots are the evenly spaced times at which the shared path has a value. It is straight between them.
	Knots int `json:"knots,omitempty"`
	// Shocks gives each knot an effect of its own too, which does not last.
	Shocks bool `json:"shocks,omitempty"`
	// Each of Series paths has SeriesKnots, over the same span.
	Series      int `json:"series,omitempty"`
	SeriesKnots int `json:"series_knots,omitempty"`
}

// mostValues keeps every index exact in float32.
const mostValues = 1 << 23

// Validate checks a Spec that was read from a file.
func (s Spec) Validate() error {
	for _, n := range []int{s.Groups, s.Knots, s.Series, s.SeriesKnots} {
		if n < 0 || n > mostValues {
			return errors.New("there are too many groups, series or times")
		}
	}
	if s.Knots == 1 || s.Knots == 0 && (s.Shocks || s.Series > 0) || s.Series > 0 && s.SeriesKnots < 2 {
		return errors.New("a path through time needs at least two knots")
	}
	return nil
}

// Keys counts the values that end a row.
func (s Spec) Keys() int { return min(s.Groups, 1) + min(s.Series, 1) + min(s.Knots, 1) }

// Dim counts the parameters for one output.
func (s Spec) Dim() (dim int) {
	for _, t := range s.terms() {
		dim += t.scales() + t.paths*t.knots
	}
	return dim
}

// A term is a set of paths with one prior. With a single knot, a path is a plain random effect.
type term struct {
	paths, knots int
	// key and time are columns of the keys, or −1. pace is its knots in one unit of time.
	key, time int
	pace      float32
	// shock takes the nearest knot for its key.
	shock bool
	// first is the offset of its parameters, which are its scales and then its values, path by path.
	first int
	// output is the column that it adds to.
	output int
	*tree
}

// The scales of a term, as logarithms: of its level, of each part of its variogram, and of how much more it drifts at its end than at its start.
// Each series' own log factor follows them.
const (
	levelScale   = 0
	driftScales  = 1
	tiltScale    = driftScales + len(exponents)
	sharedScales = tiltScale + 1
)

func (t *term) drifts() bool { return t.knots > 1 }

// hasFactors says that each path drifts by an amount of its own.
func (t *term) hasFactors() bool { return t.drifts() && t.key >= 0 }

func (t *term) scales() int {
	switch {
	case t.hasFactors():
		return sharedScales + t.paths
	case t.drifts():
		return sharedScales
	}
	return 1
}

func (t *term) values() (first, end int) {
	first = t.first + t.scales()
	return first, first + t.paths*t.knots
}

func (s Spec) terms() (terms []term) {
	series, time := min(s.Groups, 1), s.Keys()-1
	if s.Groups > 0 {
		terms = append(terms, term{paths: s.Groups, knots: 1, time: -1})
	}
	if s.Series > 0 {
		terms = append(terms, term{paths: s.Series, knots: s.SeriesKnots, key: series, time: time, pace: float32(s.SeriesKnots-1) / float32(s.Knots-1)})
	}
	if s.Knots > 0 {
		terms = append(terms, term{paths: 1, knots: s.Knots, key: -1, time: time, pace: 1})
	}
	if s.Shocks {
		terms = append(terms, term{paths: s.Knots, knots: 1, key: time, time: -1, shock: true})
	}
	return terms
}

// Model lays a Spec out for some outputs of a network. It is immutable.
type Model struct {
	Spec
	terms   []term
	outputs []int
	dim     int
}

// New gives each of the outputs effects of its own.
func New(spec Spec, outputs []int) *Model {
	m, terms := &Model{Spec: spec, outputs: outputs}, spec.terms()
	for i := range terms {
		terms[i].tree = newTree(terms[i].knots)
	}
	for _, output := range outputs {
		for _, t := range terms {
			t.first, t.output = m.dim, output
			_, m.dim = t.values()
			m.terms = append(m.terms, t)
		}
	}
	return m
}

// Outputs lists those that have effects.
func (m *Model) Outputs() []int { return m.outputs }

// Start returns parameters with no effects yet, and scales that leave room for them.
func (m *Model) Start() []float32 {
	parameters := make([]float32, m.dim)
	for _, t := range m.terms {
		for scale := range min(t.scales(), tiltScale) {
			parameters[t.first+scale] = float32(math.Log(usualScale))
		}
	}
	return parameters
}

func column(tile []float32, i, rows int) []float32 { return tile[i*kernel.TileRows:][:rows] }
