// Package treatment is what a model keeps to estimate the effect of its treatment: who tended to be treated,
// and a correction to each draw's own effect. Package adjust fits them.
package treatment

import (
	"cmp"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/data/dataset"
)

// An Adjustment adds to a draw's mean, for a row x with treatment t, a regression on Basis(t) ⊗ (1, Modifiers(x)).
type Adjustment struct {
	// Shares has each arm's share of the training rows. A dose has a Dose instead.
	Shares []float64 `json:"shares,omitempty"`
	Dose   *Dose     `json:"dose,omitempty"`
	// Assignment has the log odds of each arm against the rest or, for a dose, the mean of each part of its basis.
	Assignment []Regression `json:"assignment"`
	Modifiers  []Term       `json:"modifiers,omitempty"`
	// Exposure is the mean one, for which the correction holds as it stands.
	Exposure float64 `json:"exposure,omitempty"`
	// Horizon is 0 but for lifetimes, which are counted only up to it.
	Horizon float64 `json:"horizon,omitempty"`

	// Draws are those of the model that stand for it.
	Draws []int `json:"draws"`
	// Corrections has one for each of the model's outputs, or none if too few groups or times differ in their treatment.
	Corrections []Correction `json:"corrections,omitempty"`
	// Freedom is the degrees of freedom of the corrections' errors.
	Freedom float64 `json:"freedom,omitempty"`
	// Comparison says which rows were compared with which.
	Comparison string `json:"comparison,omitempty"`
}

// Dose describes the training rows' doses. Unexplained is the sd of what Assignment leaves of them.
type Dose struct {
	Mean        float64 `json:"mean"`
	SD          float64 `json:"sd"`
	Unexplained float64 `json:"unexplained"`
}

// A Correction has the regression's slopes for each draw, and the covariance, row by row, of the error that they share.
type Correction struct {
	Slopes     [][]float32 `json:"slopes"`
	Covariance []float64   `json:"covariance"`
}

// The comparisons. Independent rows have none.
const (
	WithinGroups  = "within_groups"
	BetweenGroups = "between_groups"
	NearbyTimes   = "nearby_times"
	Changes       = "changes"
)

// Parts is the length of the basis.
func (a *Adjustment) Parts() int {
	if a.Dose != nil {
		return 2
	}
	return len(a.Shares) - 1
}

// Width counts a correction's slopes.
func (a *Adjustment) Width() int { return a.Parts() * (1 + len(a.Modifiers)) }

// Basis marks each arm but the first. For a dose it is a line that can bend at the mean.
func (a *Adjustment) Basis(arms []dataset.Arm, value float64, out []float64) {
	if a.Dose != nil {
		out[0] = (value - a.Dose.Mean) / a.Dose.SD
		out[1] = max(out[0], 0)
		return
	}
	for i, arm := range arms[1:] {
		if out[i] = 0; arm.Value == value {
			out[i] = 1
		}
	}
}

// Size is what a row's correction is proportional to.
func (a *Adjustment) Size(exposure float64) float64 {
	return cmp.Or(exposure, 1) / cmp.Or(a.Exposure, 1)
}

// Expected gives what Assignment predicts for a row: the chance of each arm, or the mean of a dose's basis.
func (a *Adjustment) Expected(row []float32, out []float64) {
	for i, regression := range a.Assignment {
		if out[i] = regression.Of(row); a.Dose == nil {
			out[i] = Logistic(out[i])
		}
	}
	if a.Dose == nil {
		floats.Scale(1/floats.Sum(out), out)
	}
}

// Validate checks an Adjustment that was read from a file against its model. Nil is valid.
func (a *Adjustment) Validate(of *dataset.Treatment, inputs, outputs, draws int) error {
	if a == nil {
		return nil
	}
	ok := of != nil && len(a.Shares) == len(of.Arms) && (a.Dose == nil) == (len(of.Arms) > 0) && (a.Dose == nil || a.Dose.SD > 0) &&
		len(a.Assignment) == max(len(a.Shares), 2) && validTerms(a.Modifiers, inputs) && a.Exposure >= 0 && a.Horizon >= 0 &&
		len(a.Draws) > 0 && slices.Min(a.Draws) >= 0 && slices.Max(a.Draws) < draws &&
		(len(a.Corrections) == 0 || len(a.Corrections) == outputs && a.Freedom >= 1)
	for _, r := range a.Assignment {
		ok = ok && validTerms(r.Terms, inputs) && len(r.Slopes) == 1+len(r.Terms)
	}
	for _, c := range a.Corrections {
		ok = ok && len(c.Slopes) == len(a.Draws) && len(c.Covariance) == a.Width()*a.Width() &&
			!slices.ContainsFunc(c.Slopes, func(slopes []float32) bool { return len(slopes) != a.Width() })
	}
	if !ok {
		return errors.New("the adjustment does not fit the treatment")
	}
	return nil
}
