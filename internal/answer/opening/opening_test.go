package opening

import (
	"cmp"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/model/predictive"
)

func TestTheOpeningClaimsNoMoreThanTheScoresShow(t *testing.T) {
	for phrase, scores := range map[string]predictive.Scores{
		"off by 12,000 on average, against 48,000 for always guessing the average: 75% less": {Rows: 900, MAE: 12000, Coverage90: 0.9},
		"no better than that guess": {Rows: 900, MAE: 48100, Coverage90: 0.9},
		"held: 80.0%":               {Rows: 40, Coverage90: 0.8},
		"too narrow: 80.0%":         {Rows: 400, Coverage90: 0.8},
		"held: 88.0%":               {Rows: 1e6, Coverage90: 0.88},
		"wider than":                {Rows: 400, Coverage90: 0.99},
		"cannot be judged":          {Rows: 5, Coverage90: 1},
		"held: 96.0% of the true values fell inside. Whole numbers": {Rows: 400, Coverage90: 0.96, Coverage90Split: 0.9},
		"too narrow: 90.0%": {Rows: 400, Coverage90: 0.9, Coverage90Split: 0.8},
	} {
		scores.Coverage90Split = cmp.Or(scores.Coverage90Split, scores.Coverage90)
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
