package dataset

import (
	"math"
	"slices"
	"strconv"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// This file holds out the rows of a table that runs through time, and says how far ahead they lie.

// ByTime reports whether the latest rows are those to hold out.
func (f *Frame) ByTime() bool { return f.roles.time >= 0 }

// TakeGroups is for a table with both groups and a time. It takes whole groups, at random among those that may go,
// out of the units of time: about a third of so many rows, which leaves the rest to the latest. A few large groups all stay.
func (f *Frame) TakeGroups(moments []Unit, rows int, seed uint64, may func(Unit) bool) (taken, rest []Unit) {
	if f.roles.group < 0 || f.roles.time < 0 {
		return nil, moments
	}
	column := f.data.columns[f.roles.group]
	groups, gone := make([]Unit, len(column.labels)), make([]bool, len(column.labels))
	for _, row := range flatten(moments) {
		code := int(column.at(row))
		groups[code] = append(groups[code], row)
	}
	groups = slices.DeleteFunc(groups, func(u Unit) bool { return len(u) == 0 || 3*len(u) > 2*rows || may != nil && !may(u) })
	random.New(seed, "whole groups").Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	taken, _ = Take(groups, rows/3, 0)
	for _, u := range taken {
		gone[int(column.at(u[0]))] = true
	}
	for _, u := range moments {
		if u = slices.DeleteFunc(slices.Clone(u), func(row int32) bool { return gone[int(column.at(row))] }); len(u) > 0 {
			rest = append(rest, u)
		}
	}
	return taken, rest
}

// holdOut is Take for units in HoldOutOrder, with some whole groups among the latest rows.
func (f *Frame) holdOut(units []Unit, rows, spare int, seed uint64) (taken, rest []Unit) {
	groups, units := f.TakeGroups(units, rows, seed, nil)
	taken, rest = Take(units, rows-size(groups), spare)
	return append(groups, taken...), rest
}

// Span words a stretch of the Timeline, given in the units of its column.
func (s *Schema) Span(length float64) string {
	if s.Columns[s.named(s.Time.Column)].Kind == kindNumber {
		if steps := math.Round(length / s.Time.Step); math.Abs(length/s.Time.Step-steps) < 0.01 {
			length = steps * s.Time.Step
		}
		return cell.FormatNumber(roundedTo(length, 4)) + " in " + cell.Quote(s.Time.Column)
	}
	const day = 24 * 60 * 60
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"year", 365.25 * day}, {"month", 365.25 * day / 12}, {"day", day}, {"hour", 60 * 60}, {"minute", 60}} {
		// A unit serves if there are several of it, or if the rows are no closer together.
		if n := length / unit.seconds; n >= 4 || s.Time.Step >= 0.9*unit.seconds {
			return plain.Count(int(math.Round(n)), unit.name)
		}
	}
	return cell.FormatNumber(roundedTo(length, 4)) + " seconds"
}

func roundedTo(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return rounded
}
