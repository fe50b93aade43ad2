package effect

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

const (
	// doseStep, in sds of the dose, is how far each way its slope is measured.
	doseStep = 0.25
	// mostHeld bounds the numbers of the rows that are worked on together.
	mostHeld = 1 << 21
)

// A tally sums, over some rows and for each contrast of an arm with the first, all that an estimate is linear in.
type tally struct {
	// differences is [contrast][output][draw], by the network alone. loadings is [contrast][slope of the correction].
	differences, loadings []float64
	noOverlap             []int
	weight                float64
	rows                  int
}

func (r *Request) newTally() *tally {
	contrasts := len(r.arms) - 1
	return &tally{
		differences: make([]float64, contrasts*len(r.outputs)*len(r.model.Draws)), loadings: make([]float64, contrasts*r.adjustment.Width()),
		noOverlap: make([]int, contrasts),
	}
}

func (t *tally) add(row *tally, weight float64) {
	floats.AddScaled(t.differences, weight, row.differences)
	floats.AddScaled(t.loadings, weight, row.loadings)
	for contrast, count := range row.noOverlap {
		t.noOverlap[contrast] += count
	}
	t.weight, t.rows = t.weight+weight, t.rows+1
}

// estimates add the spread of the corrected draws to the error that they share.
func (r *Request) estimates(t *tally, by *string) (list []Estimate) {
	a, draws := r.adjustment, len(r.model.Draws)
	for contrast, given := range r.arms[1:] {
		loadings := t.loadings[contrast*a.Width():][:a.Width()]
		for i, output := range r.outputs {
			values, shared := slices.Clone(t.differences[(contrast*len(r.outputs)+i)*draws:][:draws]), 0.0
			if len(a.Corrections) > 0 {
				shared = correct(values, a.Corrections[output], loadings)
			}
			mean, variance := stat.PopMeanVariance(values, nil)
			reach := math.Sqrt(normalReach*normalReach*variance + r.sharedReach*r.sharedReach*shared)
			e := Estimate{Level: given.Label, Against: r.arms[0].Label, By: by, Rows: t.rows, NoOverlap: t.noOverlap[contrast]}
			e.Value, e.Low, e.High = mean/t.weight, (mean-reach)/t.weight, (mean+reach)/t.weight
			if classes := r.schema.Classes; len(classes) > 0 {
				if e.Class = classes[output]; !r.perUnit {
					e.Value, e.Low, e.High = possible(e.Value), possible(e.Low), possible(e.High)
				}
			}
			list = append(list, e)
		}
	}
	return list
}

// normalReach, in sds, makes a 90% interval.
var normalReach = distuv.UnitNormal.Quantile(0.95)

func reachOf(freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: min(max(freedom, 1), 1e5)}.Quantile(0.95)
}

func possible(change float64) float64 { return min(max(change, -1), 1) }

// correct changes each draw's value, and returns the variance of the error that they share.
func correct(values []float64, c treatment.Correction, loadings []float64) (variance float64) {
	for i, loading := range loadings {
		for draw := range values {
			values[draw] += loading * float64(c.Slopes[draw][i])
		}
		variance += loading * floats.Dot(c.Covariance[i*len(loadings):][:len(loadings)], loadings)
	}
	return max(variance, 0)
}

// eachRow gives visit every row's own tally, in order, which is valid only during the call.
func (r *Request) eachRow(ctx context.Context, data *predict.Encoded, visit func(row int, own *tally) error) error {
	one := r.newTally()
	tallies := make([]*tally, min(max(mostHeld/(len(one.differences)+len(one.loadings))/model.BlockRows, 1)*model.BlockRows, data.Len()))
	for i := range tallies {
		tallies[i] = r.newTally()
		tallies[i].weight, tallies[i].rows = 1, 1
	}
	for from := 0; from < data.Len(); from += len(tallies) {
		rows := data.Slice(from, min(from+len(tallies), data.Len()))
		err := model.InBlocks(ctx, rows.Len(), r.Threads, func() func(first, end int) {
			w := &worker{Request: r, means: r.model.NewMeansUpTo(r.adjustment.Horizon), toggle: treatment.NewSwitch(r.schema, r.model.Inputs), untreated: data.Untreated}
			return func(first, end int) { w.fill(rows.Slice(first, end), tallies[first:end]) }
		})
		for row := 0; row < rows.Len() && err == nil; row++ {
			err = visit(from+row, tallies[row])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A worker holds one goroutine's scratch space.
type worker struct {
	*Request
	means     model.DrawMeans
	toggle    *treatment.Switch
	untreated bool // the table has no column of treatments
}

// given is the value of each arm for a row, and what their differences are to be divided by.
func (w *worker) given(row []float32) (values []float64, span float64) {
	if !w.perUnit {
		for _, arm := range w.arms {
			values = append(values, arm.Value)
		}
		return values, 1
	}
	column, step, own := w.schema.TreatmentColumn(), doseStep*w.adjustment.Dose.SD, w.toggle.Read(row)
	if w.untreated || math.IsNaN(own) {
		own = column.Fill
	}
	own = min(max(own, column.Min), column.Max)
	low, high := max(own-step, column.Min), min(own+step, column.Max)
	return []float64{low, high}, high - low
}

func (w *worker) fill(rows model.Rows, tallies []*tally) {
	values, spans := make([][]float64, rows.Len()), make([]float64, rows.Len())
	for row, own := range tallies {
		values[row], spans[row] = w.given(rows.Row(row))
		w.load(own, rows.Row(row), values[row], w.adjustment.Size(rows.At(row).Exposure)/spans[row])
		clear(own.differences)
	}
	changed, draws := model.Rows{X: slices.Clone(rows.X), Outcomes: rows.Outcomes}, len(w.model.Draws)
	for arm := range w.arms {
		for row := range tallies {
			w.toggle.Set(changed.Row(row), values[row][arm])
		}
		first, end, sign := arm-1, arm, 1.0
		if arm == 0 {
			first, end, sign = 0, len(w.arms)-1, -1
		}
		w.means.Each(changed, func(row int, means []float64) {
			for contrast := first; contrast < end; contrast++ {
				for i, output := range w.outputs {
					floats.AddScaled(tallies[row].differences[(contrast*len(w.outputs)+i)*draws:][:draws], sign/spans[row], means[output*draws:][:draws])
				}
			}
		})
	}
}

// load sets a row's loadings and its overlap.
func (w *worker) load(own *tally, row []float32, values []float64, size float64) {
	a, levels, lacking := w.adjustment, w.schema.Treatment.Arms, w.lacking(row)
	parts := a.Parts()
	from := make([]float64, parts)
	a.Basis(levels, values[0], from)
	for contrast, value := range values[1:] {
		loadings := own.loadings[contrast*a.Width():][:a.Width()]
		change := loadings[:parts]
		a.Basis(levels, value, change)
		floats.Sub(change, from)
		floats.Scale(size, change)
		for i, modifier := range a.Modifiers {
			floats.ScaleTo(loadings[(1+i)*parts:][:parts], modifier.Of(row), change)
		}
		if own.noOverlap[contrast] = 0; lacking[0] || lacking[1+contrast] {
			own.noOverlap[contrast] = 1
		}
	}
}
