package pick

import (
	"slices"
	"testing"
)

func TestSpreadIsEvenAndEndsAtTheLast(t *testing.T) {
	if got := Spread(9, 3); !slices.Equal(got, []int{2, 5, 8}) {
		t.Errorf("3 of 9 are %v", got)
	}
	if got := Spread(2, 5); !slices.Equal(got, []int{0, 1}) {
		t.Errorf("5 of 2 are %v", got)
	}
}

func TestAnAbsentColumnStaysAbsent(t *testing.T) {
	if At[int](nil, []int{3}) != nil || Convert[float32]([]int(nil)) != nil {
		t.Error("nil became a list")
	}
	if got := Convert[float64](At([]int{4, 5, 6}, []int{2, 0, 2})); !slices.Equal(got, []float64{6, 4, 6}) {
		t.Errorf("got %v", got)
	}
}
