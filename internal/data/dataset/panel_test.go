package dataset

import (
	"fmt"
	"testing"
)

func TestAPanelHoldsOutTheLatestRowsAndWholeGroups(t *testing.T) {
	const days = 30
	data := csvOf("site,day,y", 60*days, func(i int) string { return fmt.Sprintf("s%d,%d,%.5f", i/days, i%days, noise(i, 0)) })
	j := job{data: data, options: Options{Group: "site", Time: "day", Share: true}}
	all, _ := folds(t, j, 3)
	whole := j.split(t, usual)
	requireEachLineOnce(t, 60*days, whole.parts()...)
	for k, d := range append(all, whole) {
		known, until := map[int32]bool{}, int32(-1)
		for _, p := range d.parts() {
			var later, novel int
			for _, line := range p.Lines {
				switch row := line - 2; {
				case !known[row/days]:
					novel++
				case row%days > until:
					later++
				default:
					t.Fatalf("split %d: line %d is neither later nor of a new group", k, line)
				}
			}
			if p != d.Train && (6*novel < p.Len() || 2*later < p.Len()) {
				t.Errorf("split %d: a part has %d later rows and %d of new groups", k, later, novel)
			}
			for _, line := range p.Lines {
				known[(line-2)/days], until = true, max(until, (line-2)%days)
			}
		}
	}
}

func TestASpanIsWordedAsItsColumnIs(t *testing.T) {
	const day = 86400
	for _, c := range []struct {
		kind         Kind
		step, length float64
		want         string
	}{
		{kindDate, day, 45 * day, "45 days"}, {kindDate, 31 * day, 61 * day, "2 months"}, {kindDate, 30 * day, 730 * day, "24 months"},
		{kindDate, 365 * day, 365 * day, "1 year"}, {kindDate, 3600, 30 * 3600, "30 hours"}, {kindNumber, 1, 2.9999998, `3 in "t"`},
	} {
		s := Schema{Columns: []Column{{Name: "t", Kind: c.kind}}, Structure: Structure{Time: &Timeline{Column: "t", Step: c.step}}}
		if got := s.Span(c.length); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
