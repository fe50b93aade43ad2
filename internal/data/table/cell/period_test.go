package cell

import (
	"fmt"
	"testing"
	"time"
)

func TestPeriodsStartOnTheirFirstDay(t *testing.T) {
	for want, texts := range map[string][]string{
		"2021-04-01": {
			"2021Q2", "2021-Q2", "2021 q2", "Q2 2021", "Q2-21", "Q2'21", "Q2/2021", "2Q21", "2Q2021", "21Q2", "2021M04", "2021-M04", "2021m4",
			"Apr-21", "April-21", "APR21", "Apr '21", "04/2021", "4-2021", "2021-4", "2021年4月", "２０２１Ｑ２",
			"21-Apr", "04/21", "2021_04", "2021-T2", "T2 2021", "FY2021 Q2", "Q2 FY21", "FY21Q2",
		},
		"2021-07-01": {"2021-H2", "H2 2021", "2021S2", "2H2021"},
		"2020-01-13": {"2020-W03", "2020W03", "2020w3", "W03 2020", "Week 3, 2020", "KW 03/2020", "2020-01-13/2020-01-19"},
		"2020-01-14": {"2020-W03-2", "2020W032"},
		"":           {"2021Q5", "2021-Q0", "2021H3", "2021M13", "2020-W54", "13/2021", "Q1", "Apr", "Abc-21", "9021Q1", "2000BA", ""},
	} {
		for _, text := range texts {
			if got, ok := Period(text); ok != (want != "") || ok && got.String() != want {
				t.Errorf("%q: got %v, %v, want %q", text, got, ok, want)
			}
		}
	}
}

func TestWeeksAgreeWithTheStandardLibrary(t *testing.T) {
	for day := time.Date(2014, 12, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2028; day = day.AddDate(0, 0, 3) {
		year, week := day.ISOWeek()
		text := fmt.Sprintf("%d-W%02d-%d", year, week, (int(day.Weekday())+6)%7+1)
		if got, _ := Period(text); !Time(got.Number).Equal(day) {
			t.Fatalf("%s: got %v, want %v", text, got, day)
		}
	}
}

func FuzzPeriodsAndLimits(f *testing.F) {
	for _, text := range []string{"2020-W03-2", "Apr-21", "< 0,5", "≥1e3"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if value, ok := Period(text); ok && (value.Kind != Date || !plausibleYear(Time(value.Number).Year())) {
			t.Errorf("period %+v", value)
		}
		if value, side := Limit(text); (side != Exact) != (value.Kind == Number) {
			t.Errorf("limit %+v, side %d", value, side)
		}
	})
}
