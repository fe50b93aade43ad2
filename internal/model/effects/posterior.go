package effects

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/base/random"
)

// Posterior gives each draw's effects for any row. Where no row informed a value, each draw takes a fresh one from its own prior.
// That depends only on the name or the time and on the draw's place, so rows that share it move together, in any order and on any thread.
// It is immutable and safe for concurrent use.
type Posterior struct {
	*Model
	draws  [][]float32
	seen   *Seen
	normal *random.Strata
	// These are by term.
	spreads []func() [][]spread
	ladders []func() *ladder
}

// NewPosterior shares the memory of each draw's parameters. seen is nil if the draws know every group, series and knot.
func (m *Model) NewPosterior(draws [][]float32, seen *Seen) *Posterior {
	p := &Posterior{Model: m, draws: draws, seen: seen, normal: random.NewStrata(len(draws))}
	for i := range m.terms {
		t := &m.terms[i]
		p.spreads = append(p.spreads, sync.OnceValue(func() (all [][]spread) {
			for _, draw := range draws {
				all = append(all, spreadsOf(t, draw[t.first:], nil))
			}
			return all
		}))
		p.ladders = append(p.ladders, sync.OnceValue(func() *ladder { return newLadder(t, draws, p.lastKnot(t)) }))
	}
	return p
}

func (p *Posterior) lastKnot(t *term) int {
	if p.seen == nil {
		return t.knots - 1
	}
	return min(max(int(p.seen.until*t.pace+0.5), 1), t.knots-1)
}

// A Reader remembers the fresh values of recent rows. Each goroutine needs its own.
type Reader struct {
	*Posterior
	memory map[place][]float64
}

// A place is one knot of one path. A negative path is a new name, and the knot may lie beyond either end.
type place struct{ term, path, knot int }

// mostRemembered bounds a Reader's memory, in values.
const mostRemembered = 1 << 20

// NewReader returns a Reader that remembers nothing yet.
func (p *Posterior) NewReader() *Reader { return &Reader{p, map[place][]float64{}} }

// Add adds a row's effects to out[output*draws+draw]. The row ends with its keys.
func (r *Reader) Add(out []float64, row []float32) {
	keys, perOutput := row[len(row)-r.Keys():], len(r.terms)/len(r.outputs)
	if len(r.memory)*len(r.draws) > mostRemembered {
		clear(r.memory)
	}
	for i := range r.terms {
		t, at := &r.terms[i], place{term: i}
		own := out[t.output*len(r.draws):][:len(r.draws)]
		if t.key >= 0 {
			at.path = r.pathOf(t, keys[t.key])
		}
		if r.Traits != nil && r.Groups > 0 && i%perOutput == 0 && at.path < 0 {
			r.Traits.Lines[i/perOutput].addNewGroup(own, r.at(at), row)
			continue
		}
		if t.time < 0 {
			floats.Add(own, r.at(at))
			continue
		}
		reach := float64(farthest * t.knots)
		time := min(max(float64(keys[t.time]*t.pace), -reach), reach)
		at.knot = int(math.Floor(time))
		share := time - float64(at.knot)
		if floats.AddScaled(own, 1-share, r.at(at)); share > 0 {
			at.knot++
			floats.AddScaled(own, share, r.at(at))
		}
	}
}

// pathOf is negative for a key that the draws do not know.
func (r *Reader) pathOf(t *term, key float32) int {
	path := int(math.Round(float64(min(max(key, -1<<24), 1<<24))))
	if path >= t.paths || path >= 0 && r.seen != nil && !r.seen.has(t, path) {
		return -1<<25 - path
	}
	return path
}

// at has each draw's value.
func (r *Reader) at(at place) []float64 {
	values, remembered := r.memory[at]
	if remembered {
		return values
	}
	t := &r.terms[at.term]
	last := t.knots - 1
	if at.path >= 0 {
		last = r.lastKnot(t)
	}
	switch {
	case at.knot > last:
		values = r.beyond(at, last, 1)
	case at.knot < 0:
		values = r.beyond(at, 0, -1)
	case at.path < 0:
		values = r.fresh(at)
	default:
		first, _ := t.values()
		values = make([]float64, len(r.draws))
		for draw, parameters := range r.draws {
			values[draw] = float64(parameters[first+at.path*t.knots+at.knot])
		}
	}
	r.memory[at] = values
	return values
}

func (r *Reader) atKnot(at place, knot int) []float64 { return r.at(place{at.term, at.path, knot}) }

// noise has a standard normal value for each draw. That of a change is scaled by how much its series drifts so late.
func (r *Reader) noise(at place, isChange bool, lateness float64) []float64 {
	t := &r.terms[at.term]
	noise := r.normal.Normal(random.Key(0, "effect", at.term, at.path, at.knot))
	if !isChange {
		return noise
	}
	var fresh []float64
	if at.path < 0 {
		fresh = r.normal.Normal(random.Key(0, "factor", at.term, at.path))
	}
	for draw, parameters := range r.draws {
		log := lateness * float64(parameters[t.first+tiltScale])
		if fresh != nil {
			log += factorSD * fresh[draw]
		} else if t.hasFactors() {
			log += float64(parameters[t.first+sharedScales+at.path])
		}
		noise[draw] *= math.Exp(limited(log))
	}
	return noise
}

// fresh draws a knot of a new path, as the tree builds it.
func (r *Reader) fresh(at place) []float64 {
	t := &r.terms[at.term]
	coefficient := func(knot int) []float64 {
		values := r.noise(place{at.term, at.path, knot}, knot > 0, t.lateness[knot])
		for draw, spreads := range r.spreads[at.term]() {
			values[draw] *= math.Sqrt(spreads[t.kind[knot]].variance)
		}
		return values
	}
	if last := t.knots - 1; at.knot == 0 || at.knot == last {
		values := coefficient(0)
		if last > 0 {
			floats.AddScaled(values, float64(at.knot/last)-0.5, coefficient(last))
		}
		return values
	}
	n, values := t.nodes[slices.IndexFunc(t.nodes, func(n node) bool { return int(n.at) == at.knot })], coefficient(at.knot)
	floats.AddScaled(values, n.leftShare, r.atKnot(at, int(n.left)))
	floats.AddScaled(values, n.rightShare, r.atKnot(at, int(n.right)))
	return values
}

// beyond carries a path on from its edge, in a direction of 1 or −1. A power of two of knots out it takes a rung of the ladder,
// and between those it bends as the tree does.
func (r *Reader) beyond(at place, edge, direction int) []float64 {
	lateness := float64(edge)/float64(r.terms[at.term].knots-1) - 0.5
	ladder, values, out := r.ladders[at.term](), r.noise(at, true, lateness), direction*(at.knot-edge)
	level := bits.TrailingZeros(uint(out))
	if gap := 1 << level; gap < out {
		floats.Mul(values, ladder.bends[level])
		floats.AddScaled(values, 0.5, r.atKnot(at, at.knot-gap))
		floats.AddScaled(values, 0.5, r.atKnot(at, at.knot+gap))
		return values
	}
	rung, origin := ladder.rungs[level], r.atKnot(at, edge)
	floats.Mul(values, rung.sd)
	floats.Add(values, origin)
	for i, weights := range rung.weights {
		for draw, value := range r.atKnot(at, edge+direction*ladder.offsets[i]) {
			values[draw] += weights[draw] * (value - origin[draw])
		}
	}
	return values
}
