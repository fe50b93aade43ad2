package predictive

import (
	"math"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/base/fault"
)

func TestFitTarget(t *testing.T) {
	plain, robust := TargetOptions{Standardize: true}, TargetOptions{Standardize: true, Robust: true}
	for name, c := range map[string]struct {
		y, weight []float64
		options   TargetOptions
		want      Target
	}{
		"offset":   {[]float64{1e9 + 1, 1e9 + 5}, nil, plain, Target{"", 1e9 + 3, 2, 2}},
		"huge":     {[]float64{1e300, 3e300}, nil, plain, Target{"", 2e300, 1e300, 1e300}},
		"tiny":     {[]float64{1e-300, 3e-300}, nil, plain, Target{"", 2e-300, 1e-300, 1e-300}},
		"weighted": {[]float64{0, 5, 99}, []float64{4, 1, 0}, plain, Target{"", 1, 2, 2}},
		"raw":      {[]float64{1, 5}, nil, TargetOptions{}, Target{"", 0, 1, 2}},
		"log":      {[]float64{1, 9}, nil, TargetOptions{Transform: Log, Standardize: true}, Target{Log, math.Log(3), math.Log(3), 4}},
		"outlier":  {[]float64{1, 2, 4, 93}, nil, robust, Target{"", 3, 1.5 * madToSD, math.Sqrt(1542.5)}},
		"ties":     {[]float64{0, 0, 0, 0, 5}, nil, robust, Target{"", 0, 5 * madToSD, 2}},
	} {
		got, err := FitTarget(c.y, c.weight, c.options)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		near(t, name+" centre", got.Centre, c.want.Centre, 1e-12*c.want.Scale)
		near(t, name+" scale", got.Scale, c.want.Scale, 1e-12*c.want.Scale)
		near(t, name+" sd", got.SD, c.want.SD, 1e-12*c.want.SD)
		near(t, name+" round trip", got.Restore(got.Standardize(c.y[1])), c.y[1], 1e-12*c.want.SD)
	}
}

func TestFitTargetRefusals(t *testing.T) {
	for _, c := range []struct {
		y               []float64
		transform, want string
	}{
		{[]float64{0.1, 0.1, 0.1}, "", "does not vary"},
		{nil, "", "does not vary"},
		{[]float64{1, 0}, Log, "use log1p"},
		{[]float64{1, -2}, Log, "above 0"},
		{[]float64{1, -1}, Log1p, "above -1"},
		{[]float64{1, math.Inf(1)}, "", "finite"},
		{[]float64{1, 2}, "sqrt", "unknown transform"},
	} {
		_, err := FitTarget(c.y, nil, TargetOptions{Transform: c.transform, Standardize: true})
		if !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v under %q: got %v, want an input error with %q", c.y, c.transform, err, c.want)
		}
	}
}
