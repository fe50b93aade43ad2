package mlp

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/random"
)

func TestSizes(t *testing.T) {
	spec := regression(12, ReLU, 16, 16)
	want := []Layer{
		{In: 12, Out: 16, Weights: 0, Biases: 192},
		{In: 16, Out: 16, Weights: 208, Biases: 464},
		{In: 16, Out: 2, Weights: 480, Biases: 512},
	}
	if !slices.Equal(spec.Layers(), want) || spec.Dim() != 514 || spec.FLOPs(10) != 2*10*(3*480-192) {
		t.Errorf("layers %v, %d parameters, %g operations", spec.Layers(), spec.Dim(), spec.FLOPs(10))
	}
	linear := regression(12, ReLU)
	linear.Noise = 0.5
	if linear.Dim() != 13 || linear.Outputs() != 1 || linear.Heads() != 2 {
		t.Errorf("the linear model has %d parameters, %d outputs and %d heads", linear.Dim(), linear.Outputs(), linear.Heads())
	}
}

func TestValidateNamesTheCause(t *testing.T) {
	for index := range 27 {
		if err := randomProblem(index, 1).spec.Validate(); err != nil {
			t.Error(err)
		}
	}
	for cause, damage := range map[string]func(*Spec){
		"0 inputs":             func(s *Spec) { s.Inputs = 0 },
		"layer 2 has -1 units": func(s *Spec) { s.Hidden = []int{4, -1} },
		"layer 1 has 1048576":  func(s *Spec) { s.Hidden = []int{1 << 20} },
		"100 hidden layers":    func(s *Spec) { s.Hidden = slices.Repeat([]int{2}, 100) },
		"parameters":           func(s *Spec) { s.Hidden = []int{4000, 4000} },
		`activation "gelu"`:    func(s *Spec) { s.Activation = "gelu" },
		`likelihood ""`:        func(s *Spec) { s.Likelihood = "" },
		"1 classes":            func(s *Spec) { s.Likelihood, s.Classes = Categorical, 1 },
		"classifier: leave":    func(s *Spec) { s.Likelihood, s.Classes, s.Noise = Categorical, 2, 1 },
		"2 degrees":            func(s *Spec) { s.Likelihood, s.DF = StudentT, 2 },
		"noise is -1":          func(s *Spec) { s.Noise = -1 },
		"deviation is NaN":     func(s *Spec) { s.PriorSD = math.NaN() },
	} {
		spec := regression(3, ReLU, 4)
		damage(&spec)
		if err := spec.Validate(); !fault.IsInput(err) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want bad input naming %q, got %v", cause, err)
		}
	}
}

func TestPriorDrawHasThePriorsMoments(t *testing.T) {
	spec := regression(100, ReLU, 100)
	spec.PriorSD = 3
	draw := spec.PriorDraw(random.New(1, "prior"))
	limit := 4 * spec.PriorSD / math.Sqrt(float64(len(draw)))
	if mean, sd := stat.MeanStdDev(draw, nil); math.Abs(mean) > limit || math.Abs(sd-spec.PriorSD) > limit {
		t.Errorf("mean %g and standard deviation %g", mean, sd)
	}
}
