package dataset

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	leakRows     = 2000      // training rows studied, whatever the size of the table
	leakCells    = 4_000_000 // and fewer if there are many features
	leakTerms    = 24        // features in a sum that gives the target
	leakResidual = 1e-5      // the share of the target's variance that such a sum may miss
)

// Leak is a way in which a column gives the target away.
type Leak string

// The ways. A formula may need several columns.
const (
	LeakByValues  Leak = "values"
	LeakByGaps    Leak = "gaps"
	LeakByFormula Leak = "formula"
)

// warnOfLeaks tells of columns from which the target can be worked out, and marks them in the schema.
func (d *Dataset) warnOfLeaks() {
	for i := range d.Schema.Columns {
		d.Schema.Columns[i].GivesAway = "" // an inherited schema has those of other rows
	}
	rows := leakSample(d.Train.Len(), min(leakRows, leakCells/d.Schema.width()))
	defer d.warnOfEventLeaks(slices.Clone(rows))
	// A date of entry rightly decides the times that were cut short.
	rows = slices.DeleteFunc(rows, func(row int) bool { return d.Train.At(row).Censored > 0 })
	y := make([]float64, len(rows))
	for i, row := range rows {
		y[i] = d.Train.Y[row]
	}
	if len(rows) < 2*minTrainRows || slices.Min(y) == slices.Max(y) {
		return
	}
	var others []input
	leaks := map[string]Leak{}
	for _, in := range d.Train.inputs {
		leak := d.leakOf(in, rows, y)
		if leak == "" {
			others = append(others, in)
			continue
		}
		leaks[in.Name] = leak
		how := map[Leak]string{LeakByValues: "it alone", LeakByGaps: "whether it is missing"}[leak]
		d.warn("column %s gives the target away: %s all but decides %s in the training rows. "+
			"Unless it is known when you predict, leave it out with --ignore", cell.Quote(in.Name), how, cell.Quote(d.Schema.Target))
	}
	var names []string
	if d.Schema.Task == Regression {
		names = d.exactSum(others, rows, y)
	}
	if names != nil {
		subject := "columns " + list(names, leakTerms) + " give"
		if len(names) == 1 {
			subject = "column " + cell.Quote(names[0]) + " gives"
		}
		d.warn("%s the target away: %s follows exactly, by a linear formula, in the training rows. "+
			"Leave out with --ignore whatever is not known when you predict", subject, cell.Quote(d.Schema.Target))
	}
	for _, name := range names {
		leaks[name] = LeakByFormula
	}
	// With no other input, the relation is the very thing that the user wants fitted.
	if len(leaks) < len(d.Train.inputs) {
		for _, in := range d.Train.inputs {
			d.Schema.Columns[in.position].GivesAway = leaks[in.Name]
		}
	}
}

// leakSample picks one row at random from each of up to most runs, since a fixed step could fall in with a cycle.
func leakSample(n, most int) []int {
	rows, stream := make([]int, min(n, most)), random.New(0, "leak sample")
	for i := range rows {
		from, to := i*n/len(rows), (i+1)*n/len(rows)
		rows[i] = from + stream.IntN(to-from)
	}
	return rows
}

type pair struct{ x, y float64 }

func byX(a, b pair) int { return cmp.Compare(a.x, b.x) }

// leakOf is "" for a column that leaves the target open.
func (d *Dataset) leakOf(in input, rows []int, y []float64) Leak {
	all := make([]pair, len(rows))
	for i, row := range rows {
		all[i] = pair{in.at(d.Train.rows[row]), y[i]}
	}
	slices.SortFunc(all, byX)
	gaps := countFunc(all, func(p pair) bool { return math.IsNaN(p.x) }) // they sort first
	classes := len(d.Schema.Classes)
	switch present := all[gaps:]; {
	case gapsDecide(all[:gaps], present):
		return LeakByGaps
	case 2*len(present) >= len(all) && d.decidesExactly(in, present),
		classes > 0 && nearlyClassifies(all, classes, in.Kind != kindCategory),
		classes == 0 && 2*len(present) >= len(all) && in.Kind != kindCategory && in.Kind != kindDate && nearlyOrders(present):
		return LeakByValues
	}
	return ""
}

// decidesExactly knows a column whose levels or ranges each have one target value, or that puts the target in order.
func (d *Dataset) decidesExactly(in input, pairs []pair) bool {
	var rises, falls, steps int
	for i := 1; i < len(pairs); i++ {
		change := cmp.Compare(pairs[i].y, pairs[i-1].y)
		if pairs[i].x != pairs[i-1].x {
			steps++
		} else if change != 0 {
			return false
		}
		rises, falls = rises+max(change, 0), falls+max(-change, 0)
	}
	switch {
	case rises+falls == 0:
		return false
	case in.Kind == kindCategory:
		return 3*steps < len(pairs) && !chanceAgreement(pairs)
	case d.Schema.Task == Classification:
		return rises+falls < len(d.Schema.Classes) && !chanceAgreement(pairs)
	}
	return (rises == 0 || falls == 0) && !chanceAgreement(pairs)
}

// chanceAgreement reports whether so few rows differ from the usual target that any column might set them apart.
func chanceAgreement(pairs []pair) bool {
	counts, most := map[float64]int{}, 0
	for _, p := range pairs {
		counts[p.y]++
		most = max(most, counts[p.y])
	}
	return len(pairs)-most < 5
}

// exactSum names the columns of which the target is a linear function, if there are any.
func (d *Dataset) exactSum(inputs []input, rows []int, y []float64) []string {
	var features [][]float64
	var owners []string
	encoded := make([]float64, d.Schema.width())
	for _, in := range inputs {
		first := len(features)
		for range in.end - in.start {
			features, owners = append(features, make([]float64, len(rows))), append(owners, in.Name)
		}
		for i, row := range rows {
			in.write(d.Train.rows[row], encoded)
			for j, value := range encoded[in.start:in.end] {
				features[first+j][i] = value
			}
		}
	}
	chosen := explain(features, y)
	// A feature that was picked early may be idle once the real terms are in.
	for i := len(chosen) - 1; i >= 0; i-- {
		var without [][]float64
		for _, j := range slices.Delete(slices.Clone(chosen), i, i+1) {
			without = append(without, features[j])
		}
		if explain(without, y) != nil {
			chosen = slices.Delete(chosen, i, i+1)
		}
	}
	slices.Sort(chosen)
	var names []string
	for _, j := range chosen {
		names = append(names, owners[j])
	}
	return slices.Compact(names)
}

// explain picks features by forward selection (modified Gram–Schmidt) until they give y exactly, or returns nil.
func explain(features [][]float64, y []float64) []int {
	residual := unitVector(y)
	rest := make([][]float64, len(features))
	for j, feature := range features {
		rest[j] = unitVector(feature)
	}
	var chosen []int
	for range min(leakTerms, len(y)/4) {
		best, bestGain := -1, 0.0
		for j, feature := range rest {
			if size := floats.Dot(feature, feature); size > 1e-12 {
				if gain := math.Pow(floats.Dot(feature, residual), 2) / size; gain > bestGain {
					best, bestGain = j, gain
				}
			}
		}
		if best < 0 {
			break
		}
		direction := unitVector(rest[best])
		floats.AddScaled(residual, -floats.Dot(residual, direction), direction)
		if chosen = append(chosen, best); floats.Dot(residual, residual) < leakResidual {
			return chosen
		}
		for _, feature := range rest {
			floats.AddScaled(feature, -floats.Dot(feature, direction), direction)
		}
	}
	return nil
}

// unitVector returns a centred copy of length 1, or zeros if the values are all the same.
func unitVector(values []float64) []float64 {
	unit := make([]float64, len(values))
	if slices.Min(values) == slices.Max(values) {
		return unit
	}
	copy(unit, values)
	floats.AddConst(-stat.Mean(values, nil), unit)
	floats.Scale(1/floats.Norm(unit, 2), unit)
	return unit
}
