package likelihood

import (
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/formula"
)

func TestAHurdlesMeanIsProportionalToItsExposureAndItsZerosAreAPoissons(t *testing.T) {
	const rows, rate = 4000, 0.7
	targets, rng := Targets{Training: rows}, random.New(1, "claims")
	for row := range rows {
		years, amount := []float64{0.1, 0.5, 3}[row%3], 0.0
		for range int(counts(rate * years)(rng)) {
			amount += amounts(rng)
		}
		targets.Y, targets.Exposure = append(targets.Y, amount), append(targets.Exposure, years)
	}
	choice, err := Configure(Hurdle, targets, Request{})
	if err != nil || math.Abs(choice.Rate/choice.Exposure/rate-1) > 0.08 { // three standard errors
		t.Fatalf("the rate is %v a year, want %v; %v", choice.Rate/choice.Exposure, rate, err)
	}
	d, _ := New(Hurdle, choice.Settings).(derived)
	n := len(d.outputs)
	inputs := formula.Inputs(0, n+1)
	description := d.description(inputs[:n], formula.Constant(0), inputs[n])
	machine := formula.Compile(n+1, description[0], description[len(description)-1]).Fast(1)
	at := func(relative float64) (mean, zero float64) {
		machine.Fill(n, math.Log(relative))
		machine.Run(1)
		return float64(machine.Result(0)[0]), math.Exp(float64(machine.Result(1)[0]))
	}
	usual, _ := at(1)
	for relative := 1e-6; relative < 1e4; relative *= 3 {
		if mean, zero := at(relative); math.Abs(mean/usual/relative-1) > 1e-4 || math.Abs(zero-math.Exp(-choice.Rate*relative)) > 1e-5 {
			t.Errorf("at %v times the exposure, the mean is %v times the usual, and P(0) is %v", relative, mean/usual, zero)
		}
	}
}
