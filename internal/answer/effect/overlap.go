package effect

import (
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

const (
	// A row lacks a level whose chance is below rareChance, and below rareRatio times its share of all the rows.
	rareChance, rareRatio = 0.05, 0.15
	// It lacks a dose that is farDose residual sds from the one expected. All lack a choice of dose if under leastFreeDose of its sd is unexplained.
	farDose, leastFreeDose = 2.5, 0.2
	mostDescribedRows      = 5000
)

// lacking says, for each arm, whether training rows like this one hardly ever had it.
func (r *Request) lacking(row []float32) []bool {
	a := r.adjustment
	lacks, expected := make([]bool, len(r.arms)), make([]float64, len(a.Assignment))
	a.Expected(row, expected)
	for i, arm := range r.arms {
		switch dose := a.Dose; {
		case dose == nil:
			lacks[i] = expected[arm.index] <= min(rareChance, rareRatio*a.Shares[arm.index])
		case r.perUnit:
			lacks[i] = dose.Unexplained < leastFreeDose*dose.SD
		default:
			column := r.schema.TreatmentColumn()
			lacks[i] = arm.Value < column.Min || arm.Value > column.Max || math.Abs(arm.Value-dose.Mean-dose.SD*expected[0]) > farDose*dose.Unexplained
		}
	}
	return lacks
}

// overlap has a sentence for each arm that some of the rows lack.
func (r *Request) overlap(rows model.Rows) []string {
	rows = rows.Typical(mostDescribedRows)
	if r.perUnit && r.lacking(rows.Row(0))[0] {
		return []string{fmt.Sprintf("The other columns all but decide %s, so like rows hardly ever had different doses.", r.name())}
	}
	lacks, counts := make([][]bool, len(r.arms)), make([]int, len(r.arms))
	for row := range rows.Len() {
		for arm, lacked := range r.lacking(rows.Row(row)) {
			if lacks[arm] = append(lacks[arm], lacked); lacked {
				counts[arm]++
			}
		}
	}
	var sentences []string
	for i, arm := range r.arms {
		if counts[i] > 0 {
			sentences = append(sentences, fmt.Sprintf("For %s of these rows, training rows like them hardly ever had %s = %s%s.",
				plain.Percent(float64(counts[i])/float64(rows.Len())), r.name(), cell.Quote(arm.Label), r.where(rows, lacks[i], counts[i])))
		}
	}
	if sentences == nil {
		return []string{"Each of the treatments compared was given to training rows like these, as far as the columns can tell."}
	}
	return append(sentences, "The effect on such rows is carried over from other rows, and could lie outside its interval.")
}

// A condition picks out rows by one input.
type condition struct {
	treatment.Factor
	holds bool
	words string
}

// where names the condition that best picks out the marked rows, by the F1 score, unless none does well.
func (r *Request) where(rows model.Rows, marked []bool, count int) string {
	words, best := "", max(0.2, 2.4*float64(count)/float64(count+rows.Len())) // a fifth above what naming every row scores
	for _, c := range r.conditions(rows) {
		var picked, hits int
		for row, is := range marked {
			if c.Of(rows.Row(row)) == 1 == c.holds {
				if picked++; is {
					hits++
				}
			}
		}
		if score := 2 * float64(hits) / float64(picked+count); score > best {
			words, best = ": above all, those with "+c.words, score
		}
	}
	return words
}

// conditions are about the inputs that predict the treatment.
func (r *Request) conditions(rows model.Rows) (all []condition) {
	features, done := r.schema.Features(), map[treatment.Factor]bool{}
	for _, regression := range r.adjustment.Assignment {
		for _, term := range regression.Terms {
			for _, factor := range term.Factors {
				if factor.Shape != treatment.Level {
					factor = treatment.Factor{Input: factor.Input, Shape: treatment.Step}
				}
				if done[factor] || r.model.Inputs[factor.Input].Terms != nil { // a contrast has no name
					continue
				}
				done[factor] = true
				in := r.model.Inputs[factor.Input]
				if level := int(factor.At); factor.Shape == treatment.Step {
					all = append(all, r.thresholds(rows, factor, features[in.Feature].Name, features[in.Feature].Indicator)...)
				} else if level >= 1 && level <= in.Levels {
					name := cell.Quote(features[in.Feature+level-1].Name)
					all = append(all, condition{factor, true, name}, condition{factor, false, "other than " + name})
				}
			}
		}
	}
	return all
}

func (r *Request) thresholds(rows model.Rows, step treatment.Factor, name string, indicator bool) (all []condition) {
	const parts = 20
	in, name := r.model.Inputs[step.Input], cell.Quote(name)
	if indicator {
		step.At = in.Of(0.5)
		return []condition{{step, true, name + " = 1"}, {step, false, name + " = 0"}}
	}
	values := make([]float32, rows.Len())
	for row := range values {
		values[row] = rows.Row(row)[step.Input]
	}
	slices.Sort(values)
	for part := range parts {
		step.At = values[part*len(values)/parts]
		at := plain.Number(in.Inverse(step.At))
		all = append(all, condition{step, true, name + " above " + at}, condition{step, false, name + " up to " + at})
	}
	return all
}
