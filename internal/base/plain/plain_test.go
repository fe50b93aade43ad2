package plain

import (
	"math"
	"testing"
)

func TestNumbers(t *testing.T) {
	for want, x := range map[string]float64{
		"37,420": 3.742e4, "-123,457": -123456.7, "1,000": 999.96, "-999.9": -999.9, "12.30": 12.3, "0.00004000": 4e-5, "0": math.Copysign(0, -1),
		"1,700,000,001": 1700000001, "1.000e+15": 1e15, "2.500e-09": 2.5e-9, "-": math.NaN(),
	} {
		if got := Number(x); got != want {
			t.Errorf("%v is written %s, want %s", x, got, want)
		}
	}
	if got := Rough(18449) + " " + Rough(0.01234) + " " + Percent(0.0002) + " " + Number(math.Inf(-1)); got != "18,000 0.012 0.020% -" {
		t.Errorf("got %s", got)
	}
}
