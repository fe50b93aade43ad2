// Package outcome holds what is known of each row's outcome. It is filled where a table is read and interpreted by
// the likelihood. The code between them moves it whole, and reads at most the target, the weight and whether a lifetime was cut short.
package outcome

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/pick"
)

// Conditions are what a prediction of an outcome takes beside the network's inputs. The zero value is the usual ones.
type Conditions struct {
	// Exposure is what the mean is proportional to.
	Exposure float64
}

// Named finds the condition that a kind of column gives, or returns nil.
func (c *Conditions) Named(kind string) *float64 {
	if kind == "exposure" {
		return &c.Exposure
	}
	return nil
}

// Outcome is that of one row.
type Outcome struct {
	// Y is the target in its own units, the index of its class, or NaN if it is not known.
	Y, Weight float64
	// Censored is 1 if Y is a lifetime that was cut short, and otherwise 0.
	Censored float64
	Conditions
}

// Field finds what a column of Outcomes holds for this row, other than its target.
func (o *Outcome) Field(name string) *float64 {
	switch name {
	case "weight":
		return &o.Weight
	case "censored":
		return &o.Censored
	}
	return o.Named(name)
}

// Of is a target that counts once, under the usual conditions.
func Of(y float64) Outcome { return Outcome{Y: y, Weight: 1} }

// Unknown is an outcome that is yet to be seen.
func Unknown(c Conditions) Outcome { return Outcome{Y: math.NaN(), Weight: 1, Conditions: c} }

// Outcomes has a column for each field of Outcome. Any but Y is nil if the table has none.
type Outcomes struct {
	Y, Weight, Exposure, Censored []float64
}

// Columns lists them by the names under which they are stored and exported.
func (o *Outcomes) Columns() map[string]*[]float64 {
	return map[string]*[]float64{"y": &o.Y, "weight": &o.Weight, "exposure": &o.Exposure, "censored": &o.Censored}
}

func (o Outcomes) mapped(change func([]float64) []float64) Outcomes {
	for _, column := range [...]*[]float64{&o.Y, &o.Weight, &o.Exposure, &o.Censored} {
		if *column != nil {
			*column = change(*column)
		}
	}
	return o
}

// Len counts the rows.
func (o Outcomes) Len() int { return len(o.Y) }

// At returns one row.
func (o Outcomes) At(row int) Outcome {
	one := Of(o.Y[row])
	if o.Weight != nil {
		one.Weight = o.Weight[row]
	}
	if o.Exposure != nil {
		one.Exposure = o.Exposure[row]
	}
	if o.Censored != nil {
		one.Censored = o.Censored[row]
	}
	return one
}

// Append adds a row. The rows must all have a condition, or all lack it.
func (o *Outcomes) Append(one Outcome) {
	o.Y, o.Weight = append(o.Y, one.Y), append(o.Weight, one.Weight)
	if one.Exposure != 0 {
		o.Exposure = append(o.Exposure, one.Exposure)
	}
	if one.Censored != 0 || o.Censored != nil {
		o.Censored = append(append(o.Censored, make([]float64, len(o.Y)-1-len(o.Censored))...), one.Censored)
	}
}

// Slice returns consecutive rows, in the same memory.
func (o Outcomes) Slice(from, to int) Outcomes {
	return o.mapped(func(column []float64) []float64 { return column[from:to] })
}

// Pick copies some rows.
func (o Outcomes) Pick(rows []int) Outcomes {
	return o.mapped(func(column []float64) []float64 { return pick.At(column, rows) })
}

// Concat copies the parts' rows in turn. Beside weighted rows, those of a part without weights count once.
func Concat(parts ...Outcomes) (all Outcomes) {
	weighted := slices.ContainsFunc(parts, func(part Outcomes) bool { return part.Weight != nil })
	for name, column := range all.Columns() {
		var pieces [][]float64
		for _, part := range parts {
			if weighted && part.Weight == nil {
				part.Weight = slices.Repeat([]float64{1}, part.Len())
			}
			pieces = append(pieces, *part.Columns()[name])
		}
		*column = slices.Concat(pieces...)
	}
	return all
}

// TotalWeight sums the rows' weights, in order.
func (o Outcomes) TotalWeight() (total float64) {
	if o.Weight == nil {
		return float64(o.Len())
	}
	for _, weight := range o.Weight {
		total += weight
	}
	return total
}
