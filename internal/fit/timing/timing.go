// Package timing is what the tasks of a run have cost, and their weights along the way.
package timing

import (
	"cmp"
	"slices"
	"time"
)

// Span is an interval of wall time, in seconds since 1970.
type Span struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}

// SpanSince runs from start to now.
func SpanSince(start time.Time) Span {
	from := float64(start.UnixMicro()) / 1e6
	return Span{from, from + time.Since(start).Seconds()}
}

// Covered is the time during which at least one span was open: a stage's wall time, without the
// gaps in which the run was stopped or queued.
func Covered(spans []Span) float64 {
	total, reached := 0.0, 0.0
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) }) {
		total += max(span.End-max(span.Start, reached), 0)
		reached = max(reached, span.End)
	}
	return total
}

// Timing is what a task has cost.
type Timing struct {
	// CPUSeconds are those of the task's own thread and, estimated from their share of the rows, of its helpers.
	CPUSeconds float64 `json:"cpu_seconds"`
	// Spans has one entry for each process that worked on the task.
	Spans  []Span `json:"spans"`
	Kernel string `json:"kernel"`
}

// Trail holds a network's weights at ever wider intervals, for curves over log time.
type Trail struct {
	Steps      []int     `json:"steps"`
	CPUSeconds []float64 `json:"cpu_seconds"`
	Weights    []float32 `json:"-"`
}

// At is the weights of one snapshot.
func (t *Trail) At(snapshot int) []float32 {
	dim := len(t.Weights) / len(t.Steps)
	return t.Weights[snapshot*dim:][:dim]
}

// Due reports whether a step is far enough from the last snapshot to have its own.
func (t *Trail) Due(step int) bool {
	return len(t.Steps) == 0 || 2*step >= 3*t.Steps[len(t.Steps)-1]
}

// Add appends a snapshot.
func (t *Trail) Add(step int, cpuSeconds float64, weights []float32) {
	t.Steps = append(t.Steps, step)
	t.CPUSeconds = append(t.CPUSeconds, cpuSeconds)
	t.Weights = append(t.Weights, weights...)
}

// Seconds is a time for each stage. Total also has reading and selection in it.
type Seconds struct {
	Search     float64 `json:"search"`
	Candidates float64 `json:"candidates"`
	Sampling   float64 `json:"sampling"`
	Model      float64 `json:"model"`
	Total      float64 `json:"total"`
}

// Cost is what a run has spent, discarded candidates included.
type Cost struct {
	Wall      Seconds `json:"seconds"`
	Gradients int     `json:"gradients"`
}
