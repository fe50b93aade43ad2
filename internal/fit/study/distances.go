package study

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Figure 2 compares six runs, with twice as many states from sampling as from warm-up.
const (
	comparedRuns   = 6
	comparedWarmup = 10
	comparedDraws  = 20
)

// Distances are the Wasserstein-2 distances of Section 3.2.
type Distances struct {
	// States are sorted by run, phase and step.
	States []State `json:"states"`
	// W2 is [state][state]. An entry is not finite if a state's predictions are not.
	W2 []float32 `json:"-"`
}

// State is one step of a run. Step 0 of warm-up is the trained network.
type State struct {
	Run   int   `json:"run"`
	Phase Phase `json:"phase"`
	Step  int   `json:"step"`
}

func (d Distances) at(i, j int) float64 { return float64(d.W2[i*len(d.States)+j]) }

func (s study) distances() (Distances, error) {
	spec, rows := s.problem.Network, s.problem.Rows.Test().AtMost(mostCurveRows)
	evaluator, data := mlp.NewEvaluator(spec), rows.Pack(spec)
	metric := wasserstein{rows: rows.Len(), scoring: s.scoring(rows), classes: spec.Classes, unit: 1}
	metric.noiseVariance = predictive.Noise{DF: spec.DF}.Variance()
	if target := s.problem.Target; target.Transform == "" {
		metric.unit = target.Scale / target.SD
	}
	var d Distances
	var predictions [][]float32
	add := func(state State, weights []float32) {
		heads := make([]float32, spec.Heads()*rows.Len())
		evaluator.Heads(weights, data, heads)
		d.States, predictions = append(d.States, state), append(predictions, metric.prepare(heads))
	}
	for run := range min(s.runs(), comparedRuns) {
		h, err := s.history(run)
		if err != nil {
			return d, err
		}
		add(State{run, Warmup, 0}, h.network.Best)
		for _, i := range pick.Spread(len(h.chain.Trail.Steps), comparedWarmup-1) {
			add(State{run, Warmup, h.chain.Trail.Steps[i]}, h.chain.Trail.At(i))
		}
		for _, i := range pick.Spread(h.draws, comparedDraws) {
			weights, _ := h.draw(i)
			add(State{run, Sampling, (i + 1) * s.Manifest.Settings.Counts.Thin}, weights)
		}
	}
	n := len(predictions)
	d.W2 = make([]float32, n*n)
	for i := range n {
		for j := range i {
			distance := float32(metric.between(predictions[i], predictions[j]))
			d.W2[i*n+j], d.W2[j*n+i] = distance, distance
		}
	}
	return d, nil
}

// wasserstein compares two networks' predictive distributions, by the mean over rows of W2.
// A mean of squares would be ruled by the odd row on which a network's scale explodes.
type wasserstein struct {
	scoring
	rows, classes int
	// noiseVariance is that of the noise at scale 1, and unit takes the network's scale to the standardised one.
	noiseVariance, unit float64
}

// prepare turns heads, as [head][row], into what between reads.
func (w wasserstein) prepare(heads []float32) []float32 {
	if w.classes > 0 {
		for i, log := range heads {
			heads[i] = float32(math.Exp(float64(log)))
		}
	}
	return heads
}

// between uses W2² = Δμ² + Δsd², which is exact within a symmetric location-scale family and otherwise a lower bound.
// Between classes that are all 1 apart, W2² is the total variation distance.
func (w wasserstein) between(a, b []float32) float64 {
	if w.classes > 0 {
		return w.mean(w.rows, func(row int) float64 {
			moved := 0.0
			for i := row; i < len(a); i += w.rows {
				moved += math.Abs(float64(a[i]-b[i])) / 2
			}
			return math.Sqrt(moved)
		})
	}
	return w.unit * w.mean(w.rows, func(row int) float64 {
		location, scale := float64(a[row]-b[row]), float64(a[w.rows+row]-b[w.rows+row])
		return math.Sqrt(location*location + w.noiseVariance*scale*scale)
	})
}

// diversity leaves out warm-up, whose first states are nearly the same and would flatter the claim.
func (d Distances) diversity() Diversity {
	var within, between []float64
	for i, a := range d.States {
		for j, b := range d.States[:i] {
			switch {
			case a.Phase != Sampling || b.Phase != Sampling:
			case a.Run == b.Run:
				within = append(within, d.at(i, j))
			default:
				between = append(between, d.at(i, j))
			}
		}
	}
	return Diversity{defined(stat.Mean(within, nil)), defined(stat.Mean(between, nil))}
}
