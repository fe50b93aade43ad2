package scaling

import (
	"math"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
)

type featureRows [][]float64

func (r featureRows) Len() int                        { return len(r) }
func (r featureRows) Features(row int, out []float64) { copy(out, r[row]) }

func TestTheTreatmentAndWhatGoesWithItSurviveTheScreen(t *testing.T) {
	rng := random.New(1, "treatment")
	var rows featureRows
	for range 200 {
		cause := rng.NormFloat64()
		rows = append(rows, []float64{rng.NormFloat64(), cause + rng.NormFloat64(), cause, rng.NormFloat64()})
	}
	standard := Standard(rows, 4)
	idle := standard[1]
	idle.Bound = smoothBound
	idle.shrink(idleGain)
	curve := Input{Knots: []float64{-1, 0, 1}}
	for _, screened := range []Inputs{{standard[0], curve}, {standard[0], idle, curve}} {
		inputs := screened.WithTreatment(standard, []int{1}, rows, make([]bool, 4))
		var features []int
		for _, in := range inputs {
			features = append(features, in.Feature)
		}
		if !slices.Equal(features, []int{0, 1, 2, 0}) || inputs.Validate(4) != nil || math.Abs(standard[1].Scale/inputs[1].Scale-treatmentGain) > 1e-9 {
			t.Errorf("got %+v", inputs)
		}
	}
}
