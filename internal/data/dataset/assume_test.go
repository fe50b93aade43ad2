package dataset

import (
	"fmt"
	"strings"
	"testing"
)

func roleNames(s Structure) string {
	var roles []string
	if s.Group != nil {
		roles = append(roles, "group "+s.Group.Columns[0])
	}
	if s.Time != nil {
		roles = append(roles, "time "+s.Time.Column)
	}
	if s.Series != nil {
		roles = append(roles, "series "+strings.Join(s.Series.Columns, "+"))
	}
	return strings.Join(roles, ", ")
}

func TestTheStructureIsFoundWithoutBeingTold(t *testing.T) {
	day := func(i int) string { return fmt.Sprintf("2024-%02d-%02d", 1+i/28, 1+i%28) }
	sites := func(prefix string) func(int) string {
		return func(i int) string { return fmt.Sprintf("%s%d,%.3f", prefix, i%20, noise(i%20, 5)) }
	}
	for _, c := range []struct {
		header  string
		row     func(i int) string
		options Options
		want    string
	}{
		{header: "site,area", row: sites("s"), want: "group site"},
		{header: "school_id,area", row: sites(""), want: "group school_id"},
		{header: "dose,area", row: sites("")},
		{header: "site,area", row: sites("s"), options: Options{Group: None}},
		{header: "site,x", row: func(i int) string { return fmt.Sprintf("s%d,%s", i%20, measured(i)) }},
		{header: "sold,x", row: func(i int) string { return day(i) + "," + measured(i) }, want: "time sold"},
		{header: "sold,x", row: func(i int) string { return day(i) + "," + measured(i) }, options: Options{Time: None}},
		{header: "birth_date,x", row: func(i int) string { return day(i) + "," + measured(i) }},
		{header: "day,store", row: func(i int) string { return fmt.Sprint(day(i/4), ",", i%4) }, want: "time day, series store"},
		{header: "day,store", row: func(i int) string { return fmt.Sprint(day(i/4), ",", i%4) }, options: Options{Series: []string{None}}, want: "time day"},
		{header: "year,a,b", row: func(i int) string { return fmt.Sprintf("%d,a%d,b%d", 1980+i/6, i%2, i%3) }, want: "time year, series a+b"},
	} {
		c.options.Share, c.options.Assume = true, true
		text := csvOf(c.header+",y", 240, func(i int) string { return fmt.Sprintf("%s,%.4f", c.row(i), noise(i, 9)) })
		d := job{data: text, options: c.options}.split(t, Split{ValidationSize: 0.2})
		if got := roleNames(d.Schema.Structure); got != c.want {
			t.Errorf("%s: found %q, want %q", c.header, got, c.want)
		}
		if said := strings.Contains(strings.Join(d.Notes, "\n"), "took "); said != (c.want != "") {
			t.Errorf("%s: the notes are %q", c.header, d.Notes)
		}
	}
}
