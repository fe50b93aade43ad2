package dataset

import (
	"fmt"
	"strings"
	"testing"
)

func lifetimesTable(header string, event func(i int) string) string {
	return csvOf(header, 200, func(i int) string { return fmt.Sprintf("%s,%.2f,%s", measured(i), 50+40*noise(i, 5), event(i)) })
}

func TestAnEventIsNoInput(t *testing.T) {
	for _, words := range [][]string{{"1", "0"}, {"true", "false"}, {"yes", "no"}} {
		data := lifetimesTable("x,y,e", cycle(words...))
		d := job{data: data, test: data, options: Options{Event: "e"}}.split(t, Split{ValidationSize: 0.2})
		if featureNames(d.Schema) != "x" || d.Schema.Event() != "e" {
			t.Errorf("%v gives the features %q", words, featureNames(d.Schema))
		}
		for _, part := range d.parts() {
			for row, line := range part.Lines {
				if part.Censored[row] != float64(line%2) {
					t.Fatalf("%v: line %d has %v", words, line, part.At(row))
				}
			}
		}
	}
}

func TestAnEventThatMayBeTheWrongWayRoundGetsAWarning(t *testing.T) {
	d := job{data: lifetimesTable("x,y,is_censored", cycle("1", "0")), options: Options{Event: "is_censored"}}.split(t, usual)
	wantText(t, strings.Join(d.Warnings, " "), "swap its values")
}

func TestABadEventIsRefused(t *testing.T) {
	for _, bad := range []string{"2", ""} {
		_, err := job{data: lifetimesTable("x,y,e", except(5, bad, cycle("1", "0"))), options: Options{Event: "e"}}.try(usual)
		wantRefusal(t, err, "line 7", "is not an event")
	}
	data := lifetimesTable("x,y,e", cycle("1", "0"))
	_, err := job{data: data, test: strings.Replace(data, ",e", ",other", 1), options: Options{Event: "e"}}.try(Split{})
	wantRefusal(t, err, `no column "e"`)
}

func TestATableThatLooksCensoredIsMarked(t *testing.T) {
	capped := csvOf("x,y,k", 200, func(i int) string {
		return fmt.Sprintf("%s,%.2f,%d", measured(i), min(50+40*noise(i, 5)+float64(100*(i%2)), 99), i%2)
	})
	for _, c := range []struct {
		data, target, ignore, want string
	}{
		{lifetimesTable("x,futime,death", cycle("1", "0")), "futime", "", "death"},
		{lifetimesTable("x,futime,death", cycle("1", "0")), "futime", "death", "death"},
		{lifetimesTable("x,tenureMonths,Churn", cycle("Yes", "No")), "tenureMonths", "", "Churn"},
		{lifetimesTable("x,time,status", cycle("1", "2")), "time", "", "status"},
		{capped, "y", "", "k"},
		{lifetimesTable("x,cost,death", cycle("1", "0")), "cost", "", ""},
		{lifetimesTable("x,duration,status", cycle("gold", "basic")), "duration", "", ""},
		{lifetimesTable("x,days,event", cycle("fair", "match", "concert")), "days", "", ""},
		{lifetimesTable("x,days,married", cycle("1", "0")), "days", "", ""},
	} {
		d := job{data: c.data, options: Options{Target: c.target, Ignore: []string{c.ignore}}}.split(t, usual)
		if d.Schema.PossibleEvent != c.want {
			t.Errorf("%.25q: got %q, want %q", c.data, d.Schema.PossibleEvent, c.want)
		}
	}
}

func TestAColumnThatGivesTheEventAwayIsALeak(t *testing.T) {
	d := job{data: lifetimesTable("x,y,e,cause", cycle("1,heart", "0,", "1,lung", "0,")), options: Options{Event: "e"}}.split(t, usual)
	wantText(t, strings.Join(d.Warnings, " "), `"cause" gives away whether the event was seen`)
}
