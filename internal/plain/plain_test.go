package plain

import (
	"math"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/predictive"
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

func TestTheOpeningClaimsNoMoreThanTheScoresShow(t *testing.T) {
	for phrase, scores := range map[string]predictive.Scores{
		"off by 12,000 on average, against 48,000 for always guessing the average: 75% less": {Rows: 900, MAE: 12000, Coverage90: 0.9},
		"no better than that guess": {Rows: 900, MAE: 48100, Coverage90: 0.9},
		"held: 80.0%":               {Rows: 40, Coverage90: 0.8},
		"too narrow: 80.0%":         {Rows: 400, Coverage90: 0.8},
		"held: 88.0%":               {Rows: 1e6, Coverage90: 0.88},
		"wider than":                {Rows: 400, Coverage90: 0.99},
		"cannot be judged":          {Rows: 5, Coverage90: 1},
	} {
		if got := strings.Join(Fit{Test: &scores, Constant: &predictive.Scores{MAE: 48000}}.Opening(), " "); !strings.Contains(got, phrase) {
			t.Errorf("%q is not in: %s", phrase, got)
		}
	}
	nobody := &predictive.Scores{Rows: 1000, Accuracy: 0.938, BaseRate: 0.062, AUC: 0.7}
	got := strings.Join(Fit{Classes: 2, Rarer: "buyer", Test: nobody, Constant: nobody, Faulty: true}.Opening(), " ")
	for _, phrase := range []string{"93.8% of them, against 93.8%", `"buyer" is 6.2% of the rows, and the labels find 0.0%`, "--threshold", "found a fault"} {
		if !strings.Contains(got, phrase) {
			t.Errorf("%q is not in: %s", phrase, got)
		}
	}
}
