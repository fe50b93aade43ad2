package likelihood

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Level is a value of the target, and the share of the training weight that has it.
type Level struct {
	Value float64 `json:"value"`
	Share float64 `json:"share"`

	rows int
}

// tally holds distinct values, rising. Its shares need not sum to 1.
type tally []Level

// newTally passes over the rows that have no weight.
func newTally(y, weight []float64) tally {
	var t tally
	for row, value := range y {
		if weight == nil {
			t = append(t, Level{value + 0, 1, 1})
		} else if weight[row] > 0 {
			t = append(t, Level{value + 0, weight[row], 1})
		}
	}
	slices.SortFunc(t, func(a, b Level) int { return cmp.Compare(a.Value, b.Value) })
	total, distinct := totalShare(t), t[:0]
	for _, level := range t {
		if last := len(distinct) - 1; last < 0 || distinct[last].Value != level.Value {
			distinct = append(distinct, Level{Value: level.Value})
		}
		distinct[len(distinct)-1].Share += level.Share / total
		distinct[len(distinct)-1].rows++
	}
	return distinct
}

func findLevel(levels []Level, y float64) (at int, found bool) {
	return slices.BinarySearchFunc(levels, y, func(l Level, y float64) int { return cmp.Compare(l.Value, y) })
}

func totalShare(levels []Level) (total float64) {
	for _, level := range levels {
		total += level.Share
	}
	return total
}

func valuesOf(levels []Level) []float64 {
	values := make([]float64, len(levels))
	for i, level := range levels {
		values[i] = level.Value
	}
	return values
}

// String lists the values.
func (t tally) String() string {
	texts := make([]string, len(t))
	for i, level := range t {
		texts[i] = strconv.FormatFloat(level.Value, 'f', -1, 64)
	}
	return strings.Join(texts, " and ")
}

func (t tally) rows() (rows int) {
	for _, level := range t {
		rows += level.rows
	}
	return rows
}

// mapped applies a rising function.
func (t tally) mapped(f func(float64) float64) tally {
	result := slices.Clone(t)
	for i := range result {
		result[i].Value = f(result[i].Value)
	}
	return result
}

func (t tally) without(drop func(Level) bool) tally { return slices.DeleteFunc(slices.Clone(t), drop) }

func (t tally) quantile(p float64) float64 {
	left := p * totalShare(t)
	for _, level := range t {
		if left -= level.Share; left <= 0 {
			return level.Value
		}
	}
	return t[len(t)-1].Value
}

// moments works relative to the range, so that extreme units cannot overflow.
func (t tally) moments() (mean, sd, skewness float64) {
	total, origin := totalShare(t), t[0].Value
	span := t[len(t)-1].Value - origin
	if span == 0 {
		return origin, 0, 0
	}
	for _, level := range t {
		mean += level.Share / total * (level.Value - origin) / span
	}
	var second, third float64
	for _, level := range t {
		d := (level.Value-origin)/span - mean
		second += level.Share / total * d * d
		third += level.Share / total * d * d * d
	}
	return origin + mean*span, math.Sqrt(second) * span, third / math.Pow(second, 1.5)
}

// spread is the sd, unless a few outliers have made that larger than the range of the middle nine tenths.
func (t tally) spread() float64 {
	_, sd, _ := t.moments()
	return min(sd, cmp.Or(t.quantile(0.95)-t.quantile(0.05), sd))
}

// typicalGap is the median, over rows, of the distance to the nearest other value. It needs two values.
func (t tally) typicalGap() float64 {
	gaps, shares := make([]float64, len(t)), make([]float64, len(t))
	for i, level := range t {
		gaps[i], shares[i] = math.Inf(1), level.Share
		if i > 0 {
			gaps[i] = level.Value - t[i-1].Value
			gaps[i-1] = min(gaps[i-1], gaps[i])
		}
	}
	return newTally(gaps, shares).quantile(0.5)
}
