package diag

import (
	"fmt"
	"math"
	"slices"
)

// Sweep is the evidence on one constraint.
type Sweep struct {
	Column     string
	Increasing bool
	// Rows have a mean and its noise. For classes they are those of the second one's indicator.
	Rows []Row
	// Positions order them as the constraint says that they rise. AtMiddle has their means, were the column at its middle.
	Positions, AtMiddle []float64
}

// A stretch sums the rows of neighbouring positions, each weighted by the inverse of its noise.
type stretch struct {
	rows, weight float64
	// misses are from the model's means, and partial from those at the middle, which leaves the column's own effect in.
	misses, partial float64
	// These are the variance of either sum, as the model and as the rows have it.
	expected, seen float64
}

func (a stretch) plus(b stretch) stretch {
	return stretch{a.rows + b.rows, a.weight + b.weight, a.misses + b.misses, a.partial + b.partial, a.expected + b.expected, a.seen + b.seen}
}

// fallTo is in standard errors. Both measures must fall: the misses alone do beside a step that the model has smoothed,
// and the partial ones where the column's effect differs between rows.
func (a stretch) fallTo(b stretch) float64 {
	fall := min(a.misses/a.weight-b.misses/b.weight, a.partial/a.weight-b.partial/b.weight)
	return fall / math.Sqrt(max(a.expected, a.seen)/square(a.weight)+max(b.expected, b.seen)/square(b.weight))
}

// stretches cut the rows into about equal parts, and keep those of one position together.
func (s Sweep) stretches(leastNoise float64) []stretch {
	sorted, parts := slices.Sorted(slices.Values(s.Positions)), make([]stretch, sweptParts)
	for i, row := range s.Rows {
		below, _ := slices.BinarySearch(sorted, s.Positions[i])
		through, _ := slices.BinarySearch(sorted, math.Nextafter(s.Positions[i], math.Inf(1)))
		noise := max(row.Aleatoric, leastNoise)
		weight := row.Weight / noise
		miss, partial := weight*(row.Y-row.Model.Mean), weight*(row.Y-s.AtMiddle[i])
		if at := (below + through) * sweptParts / (2 * len(sorted)); finite(miss + partial) {
			parts[at] = parts[at].plus(stretch{1, weight, miss, partial, square(row.Weight), square(miss)})
		}
	}
	return slices.DeleteFunc(parts, func(part stretch) bool { return part.weight == 0 })
}

// contrary is the clearest fall from one run of stretches to the next.
func (s Sweep) contrary(leastNoise float64) (errors float64) {
	parts := s.stretches(leastNoise)
	for cut := 1; cut < len(parts); cut++ {
		var lower stretch
		for _, part := range slices.Backward(parts[:cut]) {
			lower = lower.plus(part)
			var upper stretch
			for _, part := range parts[cut:] {
				if upper = upper.plus(part); min(lower.rows, upper.rows) >= fewestCompared {
					errors = max(errors, lower.fallTo(upper))
				}
			}
		}
	}
	return errors
}

func (r *review) checkConstraints() {
	what, leastNoise := r.Target.Name, leastRMSE*r.Target.SD
	if len(r.Target.Classes) == 2 {
		what, leastNoise = fmt.Sprintf("the share of %q", r.Target.Classes[1]), leastClassNoise
	}
	for _, s := range r.Sweeps {
		flag, way := "--decreasing", "rises"
		if s.Increasing {
			flag, way = "--increasing", "falls"
		}
		if errors := s.contrary(leastNoise); errors > contraryErrors {
			remedy := Remedy{Advice: fmt.Sprintf("Check the direction, or take %q out of %s: the model keeps to it at a cost in accuracy.", s.Column, flag)}
			r.find(Warn, remedy, "The rows contradict %s: other things equal, %s %s as %q rises, over part or all of its range (by %.1f standard errors).",
				flag, what, way, s.Column, errors)
		}
	}
}
