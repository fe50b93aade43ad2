package suggest

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/model"
)

// nearCopy is the root mean square difference of two rows' inputs, in training's sds, below which they are near-copies.
const nearCopy = 0.1

// spacing keeps near-copies out of a batch. Under much noise a repeat can be the most informative label,
// but someone who asks for a batch wants different rows.
type spacing struct {
	model *model.Model
	rows  model.Rows
	// nearest is each candidate's distance from the batch, and is negative for those in it.
	nearest []float64
}

func newSpacing(m *model.Model, rows model.Rows) *spacing {
	return &spacing{m, rows, slices.Repeat([]float64{math.Inf(1)}, rows.Len())}
}

// open lists the candidates that are no near-copies or, if there is none, those at least half as far off as the farthest.
func (s *spacing) open() (candidates []int) {
	least := nearCopy
	if farthest := slices.Max(s.nearest); farthest < least {
		least = farthest / 2
	}
	for candidate, distance := range s.nearest {
		if distance >= least {
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

func (s *spacing) take(chosen int) {
	for candidate, distance := range s.nearest {
		s.nearest[candidate] = min(distance, s.distance(s.rows.Row(chosen), s.rows.Row(candidate)))
	}
	s.nearest[chosen] = -1
}

func (s *spacing) distance(a, b []float32) float64 {
	var squares, counted float64
	for i := range s.model.Inputs {
		difference := float64(a[i]) - float64(b[i])
		switch in := &s.model.Inputs[i]; {
		case in.Order != 0:
			difference *= math.Sqrt(12) / float64(len(in.Knots)) // in sds of evenly spread ranks
		case in.Knots != nil: // a curve repeats an ordinary input
			continue
		case i == s.model.TimeInput():
			difference *= math.Sqrt(12) / float64(s.model.Spec.Effects.Knots) // in sds of evenly spread times
		case (in.Levels > 0 || in.Key) && difference != 0:
			difference = math.Sqrt2 // as far apart as two random values of a number
		}
		squares, counted = squares+difference*difference, counted+1
	}
	return math.Sqrt(squares / counted)
}
