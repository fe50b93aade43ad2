package mlp

import (
	"testing"
)

// checkPosterior compares with the reference. It reports false, having skipped the gradient,
// if a row lies on a kink.
func checkPosterior(t *testing.T, p problem, tolerance float64) bool {
	t.Helper()
	ref := newReference(p.spec, p.weights)
	got, want := make([]float64, len(p.weights)), make([]float64, len(p.weights))
	wantValue := ref.logDensity(p.rows, want)
	posterior := NewPosterior(p.spec, p.data(), 1)
	defer posterior.Close()
	for _, gradient := range [][]float64{got, nil, got} {
		if value := posterior.LogDensity(p.weights, gradient); !near(value, wantValue, tolerance) {
			t.Fatalf("%+v, %d rows: log density %g, want %g", p.spec, len(p.rows.Y), value, wantValue)
		}
	}
	if ref.margin < 1e-6 {
		return false
	}
	if i := mismatch(got, want, tolerance); i >= 0 {
		t.Fatalf("%+v, %d rows: derivative %d is %g, want %g", p.spec, len(p.rows.Y), i, got[i], want[i])
	}
	return true
}

func TestPosteriorMatchesReference(t *testing.T) {
	forEachKernel(t, func(t *testing.T) {
		checked := 0
		for index := range 270 {
			maxRows := 250
			if index%10 == 0 {
				maxRows = 3 * blockRows
			}
			if checkPosterior(t, randomProblem(index, maxRows), 1e-5) {
				checked++
			}
		}
		if checked < 255 {
			t.Errorf("only %d problems were clear of kinks", checked)
		}
	})
}
