package plain

import (
	"math"
	"testing"
)

func TestValuesAreAsWritten(t *testing.T) {
	for x, want := range map[float64]string{65: "65", 2024: "2024", 0: "0", -12.5: "-12.5", 755000: "755,000", math.Pi: "3.142", math.Inf(1): Undefined} {
		if got := Value(x); got != want {
			t.Errorf("%v is written %s, want %s", x, got, want)
		}
	}
}

func TestRoundest(t *testing.T) {
	for _, c := range [][3]float64{{0.7, 0.71, 0.7}, {0.7001, 0.71, 0.701}, {-3, 2, 0}, {30, 31, 30}, {3, 17, 10}, {-0.2345, -0.229, -0.23}, {1, math.Nextafter(1, 2), 1}} {
		if got := Roundest(c[0], c[1]); got != c[2] {
			t.Errorf("from %v to below %v it is %v, want %v", c[0], c[1], got, c[2])
		}
	}
}
