package treatment

import (
	"math"
	"slices"
)

// Shape says what a Factor makes of its input.
type Shape string

// The shapes. All but Straight compare the input with the factor's At.
const (
	Straight Shape = "straight"
	Hinge    Shape = "hinge"
	Step     Shape = "step"
	Level    Shape = "level"
)

// A Factor is a function of one of the network's inputs.
type Factor struct {
	Input int     `json:"input"`
	Shape Shape   `json:"shape"`
	At    float32 `json:"at,omitempty"`
}

// Of is its value for a row of inputs.
func (f Factor) Of(row []float32) float64 {
	switch x := row[f.Input]; {
	case f.Shape == Straight:
		return float64(x - f.At)
	case f.Shape == Hinge:
		return float64(max(x-f.At, 0))
	case f.Shape == Step && x > f.At, f.Shape == Level && x >= f.At && x < f.At+1:
		return 1
	}
	return 0
}

// A Term is a product of factors, in training's sds from its mean.
type Term struct {
	Factors []Factor `json:"factors"`
	Centre  float64  `json:"centre"`
	Scale   float64  `json:"scale"`
}

// farthest keeps a row that is far out from carrying a term with it.
const farthest = 6

// Product is its value before scaling.
func (t Term) Product(row []float32) float64 {
	product := 1.0
	for _, factor := range t.Factors {
		product *= factor.Of(row)
	}
	return product
}

// Of is its value for a row of inputs.
func (t Term) Of(row []float32) float64 {
	return min(max((t.Product(row)-t.Centre)/t.Scale, -farthest), farthest)
}

// A Regression is linear in some terms. Its first slope is the intercept.
type Regression struct {
	Terms  []Term    `json:"terms"`
	Slopes []float64 `json:"slopes"`
}

// Of is its linear predictor for a row of inputs.
func (r Regression) Of(row []float32) float64 {
	sum := r.Slopes[0]
	for i, term := range r.Terms {
		sum += r.Slopes[1+i] * term.Of(row)
	}
	return sum
}

// Logistic turns log odds into a chance, which is never quite 0 or 1.
func Logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-min(max(logOdds, -30), 30))) }

func validTerms(terms []Term, inputs int) bool {
	return !slices.ContainsFunc(terms, func(t Term) bool {
		return !(t.Scale > 0) || slices.ContainsFunc(t.Factors, func(f Factor) bool { return f.Input < 0 || f.Input >= inputs })
	})
}
