package treatment

import (
	"math"

	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
)

// A Switch reads and changes the treatment of scaled rows. It holds scratch space, so each goroutine needs its own.
type Switch struct {
	arms []dataset.Arm
	// places are those of the treatment's inputs, which own makes from the features.
	places   []int
	own      scaling.Inputs
	first    int
	encode   func(value float64, features []float64)
	features []float64
	scaled   []float32
}

// NewSwitch is for a schema that has a treatment.
func NewSwitch(schema *dataset.Schema, inputs scaling.Inputs) *Switch {
	first, end := schema.TreatmentFeatures()
	s := &Switch{arms: schema.Treatment.Arms, first: first, encode: schema.Setter(schema.Treatment.Column), features: make([]float64, end)}
	for place, in := range inputs {
		if in.Feature >= first && in.Feature < end && in.Terms == nil { // no contrast holds the treatment
			s.places, s.own = append(s.places, place), append(s.own, in)
		}
	}
	s.scaled = make([]float32, len(s.own))
	return s
}

// Places lists the inputs that come from the treatment.
func (s *Switch) Places() []int { return s.places }

func (s *Switch) scale(value float64) {
	s.encode(value, s.features)
	s.own.Apply(s.features, s.scaled)
}

// Set gives a row an arm's value, or a dose.
func (s *Switch) Set(row []float32, value float64) {
	s.scale(value)
	for i, place := range s.places {
		row[place] = s.scaled[i]
	}
}

// Read is the inverse of Set. It gives NaN for a gap, a limit, or a level that is no arm.
func (s *Switch) Read(row []float32) float64 {
	for _, arm := range s.arms {
		if s.matches(row, arm.Value, false) {
			return arm.Value
		}
	}
	for i, in := range s.own {
		if s.arms == nil && in.Feature == s.first && in.Plain() {
			if dose := in.Inverse(row[s.places[i]]); s.matches(row, dose, true) {
				return dose
			}
			break
		}
	}
	return math.NaN()
}

// matches can pass over the inputs of a dose itself, which rounding has blurred.
func (s *Switch) matches(row []float32, value float64, butDose bool) bool {
	s.scale(value)
	for i, place := range s.places {
		if row[place] != s.scaled[i] && (!butDose || s.own[i].Feature != s.first) {
			return false
		}
	}
	return true
}
