package diag

import "testing"

func TestATotalMustBeUnlikelyAndFarOffToWarn(t *testing.T) {
	for _, c := range []struct {
		total   Total
		verdict Verdict
		reason  string
	}{
		{Total{Observed: 750, Mean: 3690, Q5: 2000, Q95: 6000, Tail: 0.001}, Warn, "The total is wrong: y adds up to 750"},
		{Total{Observed: 750, Mean: 1500, Q5: 700, Q95: 3000, Tail: 0.06}, OK, ""},
		{Total{Observed: 750, Mean: 780, Q5: 770, Q95: 790}, OK, ""},
	} {
		in := examined(1, 300, func(int, *Row) {})
		c.total.Rows, in.Total = 300, &c.total
		if report := expect(t, in, c.verdict, c.reason); report.Total == nil {
			t.Error("the report lacks the total")
		}
	}
}
