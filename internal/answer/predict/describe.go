package predict

import (
	"slices"

	"github.com/warmchain/warmchain/internal/data/dataset"
)

// Description says what a model takes and what it predicts.
type Description struct {
	// Task is "regression" or "classification".
	Task   string `json:"task"`
	Target string `json:"target"`
	// Classes gives the order of a prediction's probabilities.
	Classes []string `json:"classes,omitempty"`
	// Exposure names the one of Columns, if any, to which the mean is proportional.
	Exposure string `json:"exposure,omitempty"`
	// Event, for lifetimes, names the column that scores need beside the target. A mean counts time up to LongestFollowUp.
	Event           string  `json:"event,omitempty"`
	LongestFollowUp float64 `json:"longest_follow_up,omitempty"`
	// Time, Series and Group name those of Columns along which the outcome drifts, that tell series apart, and whose rows share an effect.
	Time   string   `json:"time,omitempty"`
	Series []string `json:"series,omitempty"`
	Group  string   `json:"group,omitempty"`
	// Treatment names the one of Columns, if any, whose effect the model can estimate.
	Treatment string `json:"treatment,omitempty"`
	// Columns lists what each row must have, unless it is Optional.
	Columns []Column `json:"columns"`

	Hidden     []int  `json:"hidden"`
	Activation string `json:"activation"`
	Likelihood string `json:"likelihood"`
	Transform  string `json:"transform,omitempty"`
	Sampler    string `json:"sampler"`
	Chains     int    `json:"chains"`
	Draws      int    `json:"draws"`
	// Version is that of the program that fitted the model.
	Version string `json:"version"`
	// Partial marks a model made from a run that had not finished.
	Partial bool `json:"partial"`
}

// Column is one column that a model uses.
type Column struct {
	Name string `json:"name"`
	// Kind is "number", "boolean", "category", "date", "time" or "duration".
	Kind string `json:"kind"`
	// Min and Max give a number's range in training, and are nil for other kinds.
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
	// Levels lists a category's values in training, apart from the rare ones.
	Levels []string `json:"levels,omitempty"`
	// Example is a typical value, as a table would spell it.
	Example string `json:"example"`
	// Optional marks the column of groups, without which a row is of a new group. It has no Levels or Example, as those may name people.
	Optional bool `json:"optional,omitempty"`
}

// Describe returns a Description that shares no memory with the model.
func (e *Engine) Describe() Description {
	m := e.model
	d := Description{
		Task: string(m.Schema.Task), Target: m.Schema.Target, Classes: slices.Clone(m.Schema.Classes),
		Hidden: append([]int{}, m.Spec.Hidden...), Activation: string(m.Spec.Activation),
		Likelihood: string(m.Spec.Likelihood), Transform: m.Target.Transform,
		Sampler: m.Info.Sampler, Chains: len(slices.Compact(slices.Sorted(slices.Values(m.Chains)))), Draws: len(m.Draws),
		Version: m.Info.Version, Partial: m.Info.Partial, Event: m.Schema.Event(), LongestFollowUp: m.Spec.FollowUp.Longest,
	}
	d.describeStructure(m.Schema.Structure)
	if t := m.Schema.Treatment; t != nil {
		d.Treatment = t.Column
	}
	for _, c := range m.Schema.Columns {
		if c.Kind == dataset.KindExposure {
			d.Exposure, c = c.Name, c.AsMeasure()
		}
		column := Column{Name: c.Name, Kind: string(c.Kind)}
		switch c.Kind {
		case "number":
			column.Min, column.Max = new(c.Min), new(c.Max)
		case "category":
			column.Levels = slices.Clone(c.Levels)
		case "boolean", "date", "time", "duration":
		default:
			if at := slices.Index(d.Series, c.Name); at >= 0 && c.Kind != "ignored" {
				d.Columns = append(d.Columns, Column{Name: c.Name, Kind: "category", Example: m.Schema.Series.Names[0][at]})
			} else if c.Name == d.Group && c.Kind == "group" {
				d.Columns = append(d.Columns, Column{Name: c.Name, Kind: "category", Optional: true})
			}
			continue
		}
		column.Example = c.Example()
		d.Columns = append(d.Columns, column)
	}
	return d
}

func (d *Description) describeStructure(s dataset.Structure) {
	if s.Time != nil {
		d.Time = s.Time.Column
	}
	if s.Series != nil {
		d.Series = slices.Clone(s.Series.Columns)
	}
	if s.Group != nil {
		d.Group = s.Group.Columns[0]
	}
}
