package outcome

import (
	"math"
	"slices"
	"testing"
)

// The 6-MP arm of Freireich's leukaemia trial, whose curve every textbook works out.
var remissions = Outcomes{
	Y:        []float64{6, 6, 6, 6, 7, 9, 10, 10, 11, 13, 16, 17, 19, 20, 22, 23, 25, 32, 32, 34, 35},
	Censored: []float64{0, 0, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1},
}

func TestKaplanMeierMatchesTheTextbookWhateverTheScaleOfTheWeights(t *testing.T) {
	weighted := remissions
	weighted.Weight = slices.Repeat([]float64{3}, remissions.Len())
	for _, o := range []Outcomes{remissions, weighted} {
		for _, want := range [][3]float64{{5, 1, 0}, {6, 0.857, 0.076}, {12, 0.753, 0.096}, {23, 0.448, 0.135}, {99, 0.448, 0.135}} {
			if got := o.KaplanMeier().At(want[0]); math.Abs(got.Survival-want[1]) > 6e-4 || math.Abs(math.Sqrt(got.Variance)-want[2]) > 6e-4 {
				t.Errorf("got %+v, want %v", got, want)
			}
		}
	}
	if got := remissions.Watched().At(6).Survival; math.Abs(got-17.0/18) > 1e-12 {
		t.Errorf("%g are still watched, want 17 of the 18 that outlast the tied events", got)
	}
}

func TestCompletedTimesAreTheMeansOfThoseThatOutlastThem(t *testing.T) {
	o := Outcomes{Y: []float64{1, 2, 3, 5}, Censored: []float64{0, 1, 0, 1}}
	if got := o.Completed(); !slices.Equal(got, []float64{1, 4, 3, 5}) {
		t.Errorf("got %v", got)
	}
}

func TestAppendKeepsCensoringBesideItsRow(t *testing.T) {
	var o Outcomes
	for _, censored := range []float64{0, 0, 1, 0} {
		o.Append(Outcome{Censored: censored})
	}
	if !slices.Equal(o.Censored, []float64{0, 0, 1, 0}) {
		t.Errorf("got %v", o.Censored)
	}
}
