package diag

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestEqualWeightsGiveTheUsualErrorAndSlightRowsChangeNothing(t *testing.T) {
	values := []float64{1, 4, 2, 9}
	want := stat.StdErr(stat.StdDev(values, nil), 4)
	for _, got := range []float64{
		weights(nil).errorOfMean(values),
		weights{3, 3, 3, 3}.errorOfMean(values),
		weights{1, 1, 1, 1, 1e-12}.errorOfMean(append(values, 1000)),
	} {
		if !(math.Abs(got-want) < 1e-6) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestCalibrationCountsRowsByWeight(t *testing.T) {
	weight := []float64{2, 2, 1e-9, 1e-9}
	if c := calibrate(Input{PIT: []float64{0.45, 0.55, 0, 1}, CalibrationWeight: weight}); c.Rows != 2 || c.observed(0.9) < 0.999 {
		t.Errorf("intervals: %+v", c)
	}
	c := calibrate(Input{Confidence: []float64{1, 1, 1, 1}, Correct: []bool{true, true, false, false}, CalibrationWeight: weight})
	if c.Rows != 2 || *c.ECE > 0.001 {
		t.Errorf("classes: %+v", c)
	}
}
