package table

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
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

// periodStarts gives the start of the nth Period of pandas, by its frequency.
var periodStarts = map[string]func(n int) time.Time{
	"Y-DEC": everyMonths(12), "A-DEC": everyMonths(12), "Q-DEC": everyMonths(3), "M": everyMonths(1),
	"W-SUN": func(n int) time.Time { return time.Date(1969, 12, 22+7*n, 0, 0, 0, 0, time.UTC) },
	"D":     everySeconds(86400), "h": everySeconds(3600), "H": everySeconds(3600),
	"min": everySeconds(60), "T": everySeconds(60), "s": everySeconds(1), "S": everySeconds(1),
}

func everyMonths(step int) func(int) time.Time {
	return func(n int) time.Time { return time.Unix(0, 0).UTC().AddDate(0, step*n, 0) }
}

func everySeconds(step int64) func(int) time.Time {
	return func(n int) time.Time { return time.Unix(step*int64(n), 0).UTC() }
}

func periods(start func(int) time.Time) spelling {
	return counted(Stored{}, func(n int64) string { return cell.FormatTime(start(int(n))) })
}
