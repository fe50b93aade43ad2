package mcmc

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// lengthTuner sets MCLMC's decoherence length L in the last fifth of warm-up: first to the size
// of the typical set, √ΣVar(θ/s), then to 0.4 of the distance between independent draws.
type lengthTuner struct {
	value float64

	spreadStart, traceStart, end int // the stages' bounds, in iterations; all 0 if L is not tuned
	spread                       moments
	coordinates                  int       // how many are traced, evenly spaced
	trace                        []float64 // one row per iteration
	series                       []float64 // room for one column of trace
}

const (
	shortestLengthStage = 10
	// These two keep the trace, and so a saved chain, within 256 KB.
	longestTrace      = 1024
	tracedCoordinates = 32
)

func newLengthTuner(config Config, dim int) lengthTuner {
	if config.DecoherenceLength != 0 {
		return lengthTuner{value: config.DecoherenceLength}
	}
	t := lengthTuner{value: max(math.Sqrt(float64(dim)), 15)}
	if stage := config.Warmup / 10; stage >= shortestLengthStage {
		steps := min(stage, longestTrace)
		t.spreadStart, t.traceStart, t.end = config.Warmup-2*stage, config.Warmup-steps, config.Warmup
		t.spread = newMoments(dim)
		t.coordinates = min(dim, tracedCoordinates)
		t.trace = make([]float64, 0, steps*t.coordinates)
		t.series = make([]float64, steps)
	}
	return t
}

// observe takes in the iteration that has just ended.
func (t *lengthTuner) observe(s *system) {
	switch {
	case s.iteration <= t.spreadStart || s.iteration > t.end:
	case s.iteration <= t.traceStart:
		if t.spread.add(s.current.position); s.iteration == t.traceStart {
			t.update(t.size(s.scale), s.stepSize*float64(t.spread.n)/10)
		}
	default:
		for j := range t.coordinates {
			t.trace = append(t.trace, s.current.position[j*s.dim()/t.coordinates])
		}
		if s.iteration == t.end {
			t.update(0.4*s.stepSize*t.stepsPerDraw(), 0.4*s.stepSize*float64(len(t.series))/10)
		}
	}
}

// update takes a new estimate of L. One above resolvable says more about how short the stage was
// than about the target, and is only a lower bound.
func (t *lengthTuner) update(estimate, resolvable float64) {
	if estimate > resolvable {
		estimate = max(estimate, t.value)
	}
	if estimate > 0 && finite(estimate) {
		t.value = bounded(estimate)
	}
}

func (t *lengthTuner) size(scale []float64) float64 {
	var total float64
	for i, s := range scale {
		total += t.spread.variance(i) / (s * s)
	}
	return math.Sqrt(total)
}

// stepsPerDraw is the mean of n/ESS over the traced coordinates.
func (t *lengthTuner) stepsPerDraw() float64 {
	series := t.series[:min(len(t.series), len(t.trace)/t.coordinates)]
	var total float64
	for j := range t.coordinates {
		for i := range series {
			series[i] = t.trace[i*t.coordinates+j]
		}
		total += autocorrelationTime(series)
	}
	return total / float64(t.coordinates)
}

// autocorrelationTime sums pairs of autocorrelations while they are positive (Geyer 1992).
// It centres x in place, and gives NaN for a constant.
func autocorrelationTime(x []float64) float64 {
	var sum float64
	for _, value := range x {
		sum += value // not floats.Sum, whose rounding depends on the slice's address
	}
	floats.AddConst(-sum/float64(len(x)), x)
	covariance := func(lag int) float64 { return floats.Dot(x[lag:], x[:len(x)-lag]) }
	var total float64
	for lag := 0; lag+1 < len(x); lag += 2 {
		pair := covariance(lag) + covariance(lag+1)
		if pair <= 0 {
			break
		}
		total += pair
	}
	return max(2*total/covariance(0)-1, 1)
}

// release drops what only warm-up needs, so that it is not saved.
func (t *lengthTuner) release() { *t = lengthTuner{value: t.value} }

func (t *lengthTuner) fields(c *codec) {
	c.length(&t.value)
	t.spread.fields(c)
	traced := len(t.trace)
	c.count(&traced, cap(t.trace))
	t.trace = t.trace[:traced]
	c.vector(t.trace)
}
