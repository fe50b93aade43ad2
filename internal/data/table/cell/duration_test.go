package cell

import (
	"flag"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var durationCases = map[string]float64{
	"0 days 01:02:03": 3723, "2 days 00:00:00.500000": 172800.5, "-1 days +23:59:55": -5, // pandas
	"1 day, 2:03:04": 93784, "-1 day, 23:59:55": -5, // Python
	"1 day 02:00:00": 93600, "-1 day -02:00:00": -93600, "1 year 2 mons 3 days": 423 * 86400, "-01:02:03": -3723, // SQL
	"PT3723.5S": 3723.5, "-PT5S": -5, "P1DT2H3M4S": 93784, "P0DT0H0M0,5S": 0.5, "PT-1H-30M": -5400, "P2W": 14 * 86400, "P1M": 30 * 86400,
	"1.02:03:04": 93784, "1-02:03:04": 93784, "1:02:03:04": 93784, "1234:00:01": 1234*3600 + 1, "5:28.4": 328.4, "5:28,4": 328.4,
	"1h 5m": 3900, "-1h30m": -5400, "-1d -2h": -93600, "1H 2M 3S": 3723, "1h05": 3900, "2 hours and 5 minutes": 7500,
	"1 hr, 5 min.": 3900, "1s 500ms": 1.5, "1y 6m": 540 * 86400, "1h:05m:30s": 3930,
}

func TestDurations(t *testing.T) {
	for text, want := range durationCases {
		if v := Parse(text); v.Kind != Duration || v.Number != want {
			t.Errorf("Parse(%q) = %#v, want %v seconds", text, v, want)
		}
	}
	for text := range strings.SplitSeq("P|PT|P1|P1DT|PT1S2M|5m 1h|1h 5kg|1h 2h|1:60.5|1.25:00:00|12d3|24h|P9999Y|1h 2:00:00|2 days 1:2|5 ft 10 in", "|") {
		if v := Parse(text); v.Kind != Text {
			t.Errorf("Parse(%q) = %#v, want text", text, v)
		}
	}
}

func TestANumberWithAUnitOfTime(t *testing.T) {
	for text, want := range map[string]float64{"90 min": 5400, "1,5 h": 5400, "-2 days": -172800, "250µs": 250e-6, "3 Hrs.": 10800, "1.2e3 s": 1200} {
		if v, _, ok := WithUnit(text); !ok || v.Kind != Duration || v.Number != want {
			t.Errorf("WithUnit(%q) = %#v, want %v seconds", text, v, want)
		}
	}
	if v, unit, _ := WithUnit("1.500 ms"); v.Form != EitherDot || v.Number != 0.0015 || v.Other() != 1.5 || unit != "ms" {
		t.Errorf("got %#v in %q", v, unit)
	}
	for _, text := range []string{"5 kg", "min", "5", "$5 h", "1e30 s", "many days"} {
		if v, _, ok := WithUnit(text); ok {
			t.Errorf("WithUnit(%q) = %#v", text, v)
		}
	}
}

func TestDurationsThatGoOrWeWriteAreReadBack(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		d := time.Duration(rapid.Int64Range(-1e13, 1e13).Draw(t, "microseconds")) * time.Microsecond
		for _, text := range []string{d.String(), FormatDuration(d.Seconds())} {
			v := Parse(text)
			if v.Kind == Text {
				v, _, _ = WithUnit(text)
			}
			if v.Kind != Duration || math.Abs(v.Number-d.Seconds()) > 1e-8 {
				t.Fatalf("%q is read as %#v", text, v)
			}
		}
	})
}

func FuzzDuration(f *testing.F) {
	for text := range durationCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		withUnit, _, ok := WithUnit(text)
		if v := Parse(text); v.Kind == Duration && !(math.Abs(v.Number) <= longestDuration) || ok && !(math.Abs(withUnit.Number) <= longestDuration) {
			t.Fatalf("%#v or %#v is too long", v, withUnit)
		}
	})
}
