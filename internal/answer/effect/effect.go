// Package effect estimates what a model's treatment does to the outcome: on average over some rows, by group, and for each row.
package effect

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

const mostDoses = 32

// Options say which effects are wanted. The zero value gives each level against the first, or a dose's effect for one unit.
type Options struct {
	// By names a column, each of whose values gets its own estimates too.
	By string
	// Against is the level with which the others are compared.
	Against string
	// At lists doses, each of which is compared with the first.
	At []float64
	// Class is the one whose probability the effect is on. Of two, it defaults to true, yes or 1, or else the rarer. Of more, each has its own.
	Class string
	// Each asks for every row's own effects.
	Each bool
	// Keep names the input columns to copy to a CSV of each row's effects.
	Keep []string
	// Threads defaults to the processors that this process may use. It never changes a number.
	Threads int
}

// Estimate is a mean change in the outcome, with its 90% interval.
type Estimate struct {
	// Level is the treatment that is given in place of Against. Both are empty for one more unit of a dose.
	Level   string `json:"level,omitempty"`
	Against string `json:"against,omitempty"`
	Class   string `json:"class,omitempty"`
	// By is the value of that column, and nil for all the rows.
	By    *string `json:"by,omitempty"`
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Rows  int     `json:"rows"`
	// NoOverlap counts those of the Rows whose like in training hardly ever had one of the two treatments.
	NoOverlap int `json:"no_overlap"`
}

// Effects is the whole answer.
type Effects struct {
	Treatment string `json:"treatment"`
	Target    string `json:"target"`
	// Horizon is 0 but for a lifetime, which is counted only up to it.
	Horizon float64 `json:"horizon,omitempty"`
	// Effects has those of all the rows, and then those of each value of By.
	Effects []Estimate `json:"effects"`
	// Assumes, Overlap and Warnings are sentences: what must hold for these to be effects, where the training rows
	// offer no comparison, and why the estimates may be poor.
	Assumes  []string `json:"assumes"`
	Overlap  []string `json:"overlap"`
	Warnings []string `json:"warnings"`
	// Each has every row's own estimates, if they were asked for.
	Each [][]Estimate `json:"each,omitempty"`
}

// An arm is a treatment that a row can be given.
type arm struct {
	dataset.Arm
	// index is its place among the model's levels.
	index int
}

// Request is a checked question.
type Request struct {
	Options
	engine     *predict.Engine
	schema     *dataset.Schema
	adjustment *treatment.Adjustment
	model      *model.Model // of the adjustment's draws
	// arms are each compared with the first. With perUnit, they are a little below and above each row's own dose.
	arms    []arm
	perUnit bool
	outputs []int
	// sharedReach is to the corrections' error what normalReach is to a normal one.
	sharedReach float64
}

// NewRequest refuses a question before any table is read.
func NewRequest(engine *predict.Engine, options Options) (*Request, error) {
	m := engine.Model()
	switch {
	case m.Schema.Treatment == nil:
		return nil, fault.Input("this model has no treatment: fit again, and name the column whose effect you want with {treatment}")
	case m.Adjustment == nil && m.Info.Partial:
		return nil, fault.Input("an effect needs draws from the posterior, and this run has none yet: wait, or resume it")
	case m.Adjustment == nil:
		return nil, fault.Input("%s does not vary among the rows that this model learned from, so it has no effect to estimate", cell.Quote(m.Schema.Treatment.Column))
	}
	r := &Request{Options: options, engine: engine, schema: m.Schema, adjustment: m.Adjustment, model: m.Only(m.Adjustment.Draws)}
	r.sharedReach = reachOf(r.adjustment.Freedom)
	choose := r.chooseLevels
	if r.adjustment.Dose != nil {
		choose = r.chooseDoses
	}
	return r, cmp.Or(choose(), r.chooseOutputs(), fault.Unless(r.Each || r.Keep == nil, "{keep} goes with {each}"),
		fault.Unless(!r.Each || r.By == "", "{each} gives every row's own effect, so it does not go with {by}"))
}

func (r *Request) name() string { return cell.Quote(r.schema.Treatment.Column) }

func (r *Request) chooseLevels() error {
	var labels []string
	for i, level := range r.schema.Treatment.Arms {
		r.arms, labels = append(r.arms, arm{level, i}), append(labels, cell.Quote(level.Label))
	}
	if r.Against != "" {
		at := r.schema.Treatment.Find(r.Against)
		if at < 0 {
			return fault.Input("{against} %s is not a level of %s. Its levels are %s", cell.Quote(r.Against), r.name(), strings.Join(labels, ", "))
		}
		r.arms = slices.Concat(r.arms[at:at+1], r.arms[:at], r.arms[at+1:])
	}
	return fault.Unless(r.At == nil, "{at} is for a dose, and %s has the levels %s: choose the one to compare with by {against}", r.name(), strings.Join(labels, ", "))
}

func (r *Request) chooseDoses() error {
	for _, dose := range r.At {
		if !(math.Abs(dose) < 1e100) {
			return fault.Input("{at} has %v, which is no dose", dose)
		}
		r.arms = append(r.arms, arm{Arm: dataset.Arm{Label: cell.FormatNumber(dose), Value: dose}})
	}
	if r.perUnit = len(r.At) == 0; r.perUnit {
		r.arms = make([]arm, 2)
	}
	return cmp.Or(fault.Unless(r.Against == "", "%s is a dose, and has no levels for {against}: list doses with {at}, and each is compared with the first", r.name()),
		fault.Unless(len(r.arms) >= 2 && len(r.arms) <= mostDoses, "{at} needs 2 to %d doses, each of which is compared with the first", mostDoses))
}

func (r *Request) chooseOutputs() (err error) {
	classes := r.schema.Classes
	switch r.outputs = pick.Spread(r.model.Outputs(), r.model.Outputs()); {
	case r.Class != "":
		r.outputs = r.outputs[:1]
		r.outputs[0], err = r.engine.Class(r.Class)
	case len(classes) == 2:
		r.outputs = []int{r.engine.Rarer()}
		for class, label := range classes {
			if truth, _ := cell.Boolean(label); truth == 1 || label == "1" {
				r.outputs[0] = class
			}
		}
	}
	return err
}

// Read takes in a table, which needs neither the target nor the treatment, and closes it.
func (r *Request) Read(ctx context.Context, t predict.Table) (*predict.Encoded, error) {
	reading := predict.Reading{Keep: r.Keep, Weights: true, Untreated: true}
	if r.By != "" {
		if _, err := dataset.FindColumn(t.Reader, r.By, "by"); err != nil {
			_ = t.Close()
			return nil, err
		}
		reading.Keep = []string{r.By}
	}
	return r.engine.Read(ctx, t, reading)
}

// MostEstimates bounds how many an answer about some rows can hold.
func (r *Request) MostEstimates(data *predict.Encoded) int {
	lists := 1
	if r.Each {
		lists += data.Len()
	} else if values, _, _ := r.engine.Grouped(data, r.By); values != nil { // Over reports the error
		lists += len(values)
	}
	return lists * (len(r.arms) - 1) * len(r.outputs)
}

// Over estimates the effects on some rows that Read gave.
func (r *Request) Over(ctx context.Context, data *predict.Encoded) (*Effects, error) {
	var each [][]Estimate
	effects, err := r.over(ctx, data, func(_ int, own []Estimate) error {
		each = append(each, own)
		return nil
	})
	if err == nil {
		effects.Each = each
	}
	return effects, err
}

// over gives each row's estimates to visit, in order, if those were asked for.
func (r *Request) over(ctx context.Context, data *predict.Encoded, visit func(row int, own []Estimate) error) (*Effects, error) {
	if !(data.TotalWeight() > 0) {
		return nil, fault.Input("the table has no row with a weight above 0 to average the effect over")
	}
	values, groupOf, err := r.engine.Grouped(data, r.By)
	if err != nil {
		return nil, err
	}
	whole, groups := r.newTally(), make([]*tally, len(values))
	err = r.eachRow(ctx, data, func(row int, own *tally) error {
		if weight := data.At(row).Weight; weight > 0 {
			if whole.add(own, weight); groupOf != nil {
				if groups[groupOf[row]] == nil {
					groups[groupOf[row]] = r.newTally()
				}
				groups[groupOf[row]].add(own, weight)
			}
		}
		if !r.Each {
			return nil
		}
		return visit(row, r.estimates(own, nil))
	})
	if err != nil {
		return nil, err
	}
	effects := &Effects{Treatment: r.schema.Treatment.Column, Target: r.schema.Target, Effects: r.estimates(whole, nil), Assumes: r.assumptions(), Overlap: r.overlap(data.Rows)}
	effects.Horizon, effects.Warnings = r.adjustment.Horizon, r.warnings(effects.Effects)
	for i, group := range groups {
		if group != nil {
			effects.Effects = append(effects.Effects, r.estimates(group, &values[i])...)
		}
	}
	return effects, nil
}
