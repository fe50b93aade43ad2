package effects

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

func normals(n int, purpose string) []float64 {
	rng, values := random.New(1, purpose), make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

func someSummary(n int) (summary []float32) {
	for i, z := range normals(n, "information") {
		summary = append(summary, float32(float64(i%3)*math.Exp(z)))
	}
	return append(summary, pick.Convert[float32](normals(n, "pull"))...)
}

func TestPositionUndoesParameters(t *testing.T) {
	m := New(Spec{Groups: 4, Knots: 13, Shocks: true, Series: 3, SeriesKnots: 6}, []int{0, 2})
	c, position := m.NewCoordinates(someSummary(m.dim)), normals(m.dim, "position")
	floats.Scale(0.1, position)
	parameters, back := make([]float32, m.dim), make([]float64, m.dim)
	c.Parameters(parameters, position)
	if c.Position(back, parameters); !floats.EqualApprox(back, position, 1e-3) {
		t.Errorf("got %v\nwant %v", back, position)
	}
}

// Whatever the information, the density of a position is that of a random walk with a slope, times the Jacobian.
func TestThePriorIsThatOfARandomWalk(t *testing.T) {
	const knots, level, drift, slope = 11, 0.7, 0.4, 1.3
	m, step := New(Spec{Knots: knots}, []int{0}), drift*drift/(knots-1)
	// The path is level + W(s) − (W(0) + W(end))/2, where W has those steps and that slope.
	covariance, walk := mat.NewSymDense(knots, nil), func(s, t float64) float64 { return step*min(s, t) + slope*slope*s*t/100 }
	for i := range knots {
		for j := range knots {
			s, u := float64(i), float64(j)
			covariance.SetSym(i, j, level*level+walk(s, u)-(walk(s, 10)+walk(u, 10))/2+walk(10, 10)/4)
		}
	}
	normal, _ := distmv.NewNormal(make([]float64, knots), covariance, nil)
	scales := []float64{math.Log(level), -20, math.Log(drift), -20, math.Log(slope), 0}
	for _, summary := range [][]float32{nil, someSummary(m.dim)} {
		c, position, parameters := m.NewCoordinates(summary), slices.Concat(scales, normals(knots, "path")), make([]float32, m.dim)
		floats.Scale(1.0/scaleUnit, position)
		c.Parameters(parameters, position)
		got := c.LogPrior(position, make([]float64, m.dim)) - knots*math.Log(2*math.Pi)/2
		for i, scale := range scales {
			logDensity, _ := scalePrior(i, scale)
			got -= logDensity
		}
		for _, s := range c.states[sharedScales:] {
			got -= math.Log(s.gain)
		}
		if want := normal.LogProb(pick.Convert[float64](parameters[sharedScales:])); math.Abs(got-want) > 1e-3 {
			t.Errorf("the log prior is %v, want %v", got, want)
		}
	}
}

// If the summary is the whole log likelihood, the posterior of a position is a standard normal, in its units.
func TestCoordinatesWhitenAPath(t *testing.T) {
	for _, knots := range []int{2, 3, 8, 27} {
		m := New(Spec{Knots: knots}, []int{0})
		summary, position, parameters, gradient := someSummary(m.dim), normals(m.dim, "position"), make([]float32, m.dim), make([]float64, m.dim)
		floats.Scale(1.0/valueUnit, position)
		for i := range sharedScales {
			position[i] = float64(summary[i]) / scaleUnit
		}
		c := m.NewCoordinates(summary)
		c.Parameters(parameters, position)
		for at := sharedScales; at < m.dim; at++ {
			gradient[at] = float64(summary[m.dim+at] - summary[at]*parameters[at])
		}
		c.LogPrior(position, gradient)
		if floats.Scale(-valueUnit*valueUnit, position); !floats.EqualApprox(gradient[sharedScales:], position[sharedScales:], 1e-3) {
			t.Errorf("%d knots: the gradient is %v, want %v", knots, gradient[sharedScales:], position[sharedScales:])
		}
	}
}

func TestSettledGroupsAreShrunkByTheirLearnedSpread(t *testing.T) {
	const groups, size, spread, noise = 400, 4, 0.5, 0.8
	m, truth, errors := New(Spec{Groups: groups}, []int{0}), normals(groups, "groups"), normals(groups*size, "noise")
	var blocks []Block
	means := make([]float64, groups)
	for group := range groups {
		b := Block{size, make([]float32, kernel.TileRows), make([]float32, kernel.TileRows), make([]float32, kernel.TileRows)}
		for row := range size {
			y := spread*truth[group] + noise*errors[group*size+row]
			b.Keys[row], b.Score[row], b.Information[row] = float32(group), float32(y/noise/noise), 1/noise/noise
			means[group] += y / size
		}
		blocks = append(blocks, b)
	}
	parameters := m.Start()
	m.Settle(parameters, blocks)
	learned, likeliest := variance(parameters[0]), floats.Dot(means, means)/groups-noise*noise/size
	share := learned / (learned + noise*noise/size)
	for group, mean := range means {
		if got := float64(parameters[1+group]); math.Abs(got-share*mean) > 0.01 {
			t.Fatalf("group %d has the effect %v, want %v", group, got, share*mean)
		}
	}
	if math.Abs(learned/likeliest-1) > 0.03 {
		t.Errorf("the variance is %v, and the marginal likelihood's %v", learned, likeliest)
	}
}

// reader has many draws that all hold the same parameters.
func reader(spec Spec, parameters []float32, seen *Seen) func(keys ...float32) []float64 {
	const draws = 4096
	r := New(spec, []int{0}).NewPosterior(slices.Repeat([][]float32{parameters}, draws), seen).NewReader()
	return func(keys ...float32) []float64 {
		out := make([]float64, draws)
		r.Add(out, keys)
		return out
	}
}

func TestARandomWalkWalksOnFromItsEnds(t *testing.T) {
	const knots, step = 26, 0.04
	path := pick.Convert[float32](normals(knots, "path"))
	parameters := slices.Concat([]float32{0, -20, float32(math.Log(25*step) / 2), -20, -20, 0}, path)
	at := reader(Spec{Knots: knots}, parameters, nil)
	for _, ahead := range []float32{1, 2, 7, 100} {
		for edge, time := range map[float32]float32{path[0]: -ahead, path[knots-1]: knots - 1 + ahead} {
			// A sample variance has a relative error of 2%.
			if mean, variance := stat.MeanVariance(at(time), nil); math.Abs(mean-float64(edge)) > 1e-4 || math.Abs(variance/step/float64(ahead)-1) > 0.08 {
				t.Errorf("at %v the mean is %v and the variance %v, want %v and %v", time, mean, variance, edge, step*ahead)
			}
		}
	}
	if got := stat.Covariance(at(knots+4), at(knots+40), nil); math.Abs(got/(5*step)-1) > 0.2 {
		t.Errorf("two later times have the covariance %v, want %v", got, 5*step)
	}
	earlier := reader(Spec{Knots: knots}, parameters, Spec{Knots: knots}.SeenIn([]float32{3, 20}, 1))
	if mean, variance := stat.MeanVariance(earlier(24), nil); math.Abs(mean-float64(path[20])) > 1e-4 || math.Abs(variance/step/4-1) > 0.08 {
		t.Errorf("4 knots after the last that was seen, the mean is %v and the variance %v", mean, variance)
	}
}

func TestASteadySlopeGoesOn(t *testing.T) {
	parameters := []float32{0, -20, -8, -20, 1, 0}
	for knot := range 10 {
		parameters = append(parameters, 0.3*float32(knot))
	}
	if got := stat.Mean(reader(Spec{Knots: 10}, parameters, nil)(30.5), nil); math.Abs(got-0.3*30.5) > 1e-3 {
		t.Errorf("got %v", got)
	}
}

func TestANewGroupIsDrawnFromTheLearnedSpread(t *testing.T) {
	at := reader(Spec{Groups: 2}, []float32{float32(math.Log(2)), 5, -5}, nil)
	one, other := at(-7), at(-8)
	if mean, sd := stat.MeanStdDev(one, nil); math.Abs(mean) > 1e-9 || math.Abs(sd-2) > 1e-3 {
		t.Errorf("the mean is %v and the sd %v", mean, sd)
	}
	if !slices.Equal(one, at(-7)) || math.Abs(stat.Correlation(one, other, nil)) > 0.06 || at(1)[0] != -5 {
		t.Error("rows must share an effect if and only if they share a group")
	}
}

func TestANewSeriesHasThePriorsSpread(t *testing.T) {
	spec := Spec{Knots: 5, Series: 1, SeriesKnots: 5}
	parameters := make([]float32, spec.Dim())
	copy(parameters, []float32{0, -20, 0, -20, -20})
	at := reader(spec, parameters, nil)
	change := at(-3, 3)
	floats.Sub(change, at(-3, 1))
	// Two steps of variance 1/4, times the mean of the squared factor.
	if got, want := stat.Variance(change, nil), math.Exp(2*factorSD*factorSD)/2; math.Abs(got/want-1) > 0.15 {
		t.Errorf("the variance of a change is %v, want %v", got, want)
	}
}

func TestANewGroupFollowsTheTraitThatKnownOnesDo(t *testing.T) {
	const groups, slope, rest = 400, 0.6, 0.8
	trait, idle, parameters := normals(groups, "trait"), normals(groups, "idle"), []float32{0}
	all := make([]int, groups)
	for group, own := range normals(groups, "rest") {
		all[group], parameters = group, append(parameters, float32(slope*trait[group]+rest*own))
	}
	spec := Spec{Groups: groups}
	spec.Traits = New(spec, []int{0}).NewPosterior([][]float32{parameters}, nil).Regress(all, []Trait{{0, idle}, {1, trait}})
	at := reader(spec, parameters, nil)
	// The slope and the centre each have a standard error of 0.04.
	if mean, sd := stat.MeanStdDev(at(2, 2, -7), nil); math.Abs(mean-2*slope) > 0.3 || math.Abs(sd-rest) > 0.1 {
		t.Errorf("a new group gets %v ± %v, want %v ± %v", mean, sd, 2*slope, rest)
	}
	if got := at(2, 2, 5)[0]; got != float64(parameters[6]) {
		t.Errorf("a known group gets %v, want its own %v", got, parameters[6])
	}
}
