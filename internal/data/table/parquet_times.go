package table

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no database of zones

	"github.com/parquet-go/parquet-go"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// formatDuration writes a number of ticks as ISO 8601, in seconds alone: PT3723.5S.
func formatDuration(count int64, tick time.Duration) string {
	sign, size, perSecond := "", uint64(count), uint64(time.Second/tick)
	if count < 0 {
		sign, size = "-", -size
	}
	fraction := strings.TrimRight(fmt.Sprintf(".%09d", size%perSecond*uint64(tick)), "0")
	return fmt.Sprintf("%sPT%d%sS", sign, size/perSecond, strings.TrimSuffix(fraction, "."))
}

// counted spells a whole number of units. The least int64 is NaT to pandas.
func counted(stored Stored, format func(int64) string) spelling {
	return spelling{Stored: stored, isTime: true, spell: spellWith(func(v parquet.Value) string {
		if v.Kind() == parquet.Int32 {
			return format(int64(v.Int32()))
		} else if v.Int64() == math.MinInt64 {
			return ""
		}
		return format(v.Int64())
	})}
}

func durations(tick time.Duration) spelling {
	return counted(Stored{Tick: tick}, func(count int64) string { return formatDuration(count, tick) })
}

// intervals reads INTERVAL: months, days and milliseconds.
func intervals() spelling {
	return spelling{isTime: true, remark: "holds intervals, in which a month counts as 30 days", spell: spellWith(func(v parquet.Value) string {
		part := func(i int) int64 { return int64(int32(binary.LittleEndian.Uint32(v.ByteArray()[4*i:]))) }
		milliseconds := int64(binary.LittleEndian.Uint32(v.ByteArray()[8:]))
		return formatDuration((30*part(0)+part(1))*86400e3+milliseconds, time.Millisecond)
	})}
}

// timestamps shows the clock's time in zone, with its offset, or with neither if zone is "".
func timestamps(tick time.Duration, zone string) spelling {
	perSecond, format := int64(time.Second/tick), timeFormat(zone)
	return counted(Stored{Zone: zone}, func(count int64) string {
		return format(time.Unix(count/perSecond, count%perSecond*int64(tick)))
	})
}

// sparkTimestamps reads INT96: nanoseconds, then the Julian day.
func sparkTimestamps(zone string) spelling {
	const julian1970 = 2440588
	format := timeFormat(zone)
	return spelling{Stored: Stored{Zone: zone}, isTime: true, spell: spellWith(func(v parquet.Value) string {
		words := v.Int96()
		return format(time.Unix(86400*(int64(words[2])-julian1970), int64(words[1])<<32|int64(words[0])))
	})}
}

func timeFormat(zone string) func(time.Time) string {
	if zone == "" {
		return func(t time.Time) string { return cell.FormatTime(t.UTC()) }
	}
	// A zone that is not known leaves the instant right.
	location, _ := time.LoadLocation(zone)
	if fixed, err := time.Parse("-07:00", zone); err == nil {
		_, offset := fixed.Zone()
		location = time.FixedZone(zone, offset)
	}
	location = cmp.Or(location, time.UTC)
	return func(t time.Time) string {
		t = t.In(location)
		if _, offset := t.Zone(); offset%60 != 0 { // local mean time, which ISO 8601 cannot write
			t = t.UTC()
		}
		return t.Format("2006-01-02 15:04:05.999999999Z07:00")
	}
}

var (
	periodMonths   = strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	periodWeekdays = strings.Fields("SUN MON TUE WED THU FRI SAT")
	periodSeconds  = map[string]int64{"D": 86400, "h": 3600, "H": 3600, "min": 60, "T": 60, "s": 1, "S": 1}
)

// periodStart gives the start of the nth Period of pandas, and is nil for a frequency that is not known.
// Q-MAR has the quarters of a year that ends in March. A multiple, such as 2M, is counted in its unit.
func periodStart(frequency string) func(n int) time.Time {
	unit, end, _ := strings.Cut(strings.TrimLeft(frequency, "0123456789"), "-")
	month, weekday := slices.Index(periodMonths, end), slices.Index(periodWeekdays, end)
	switch {
	case (unit == "Y" || unit == "A") && month >= 0:
		return everyMonths(12, month-11)
	case unit == "Q" && month >= 0:
		return everyMonths(3, month-11)
	case unit == "M":
		return everyMonths(1, 0)
	case unit == "W" && weekday >= 0:
		return func(n int) time.Time { return time.Date(1969, 12, 22+weekday+7*n, 0, 0, 0, 0, time.UTC) }
	case periodSeconds[unit] > 0:
		return everySeconds(periodSeconds[unit])
	}
	return nil
}

func everyMonths(step, first int) func(int) time.Time {
	return func(n int) time.Time { return time.Unix(0, 0).UTC().AddDate(0, first+step*n, 0) }
}

func everySeconds(step int64) func(int) time.Time {
	return func(n int) time.Time { return time.Unix(step*int64(n), 0).UTC() }
}

func periods(start func(int) time.Time) spelling {
	return counted(Stored{}, func(n int64) string { return cell.FormatTime(start(int(n))) })
}
