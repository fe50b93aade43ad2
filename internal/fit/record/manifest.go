package record

import (
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/timing"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Manifest is what is known of a run before its first task. Take the network, the scalings and the
// baseline from Run.Problem, never from here.
type Manifest struct {
	Version  string            `json:"version"`
	Kernel   string            `json:"kernel"`
	Source   string            `json:"source"`
	Schema   *dataset.Schema   `json:"schema"`
	Inputs   scaling.Inputs    `json:"inputs"`
	Target   predictive.Target `json:"target"`
	Settings plan.Settings     `json:"settings"`
	Warnings []string          `json:"warnings"`
	Baseline problem.Baseline  `json:"baseline"`
	// Tables are the absolute paths of the training and test tables, so that no output replaces them.
	Tables []string `json:"tables,omitempty"`
	// Time is the column by which the rows were split, if any.
	Time string `json:"time,omitempty"`
	// Starts holds the weights of each candidate in turn, if Settings.From is set.
	Starts []float32 `json:"-"`
	// Prepared is the time spent on reading and planning.
	Prepared timing.Span `json:"prepared"`
}

// Arrays implements rundir.Record.
func (m *Manifest) Arrays() envelope.Arrays {
	arrays := m.Baseline.Arrays()
	arrays["starts"] = &m.Starts
	return arrays
}
