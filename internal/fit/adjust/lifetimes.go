package adjust

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/outcome"
)

const (
	// Up to the horizon, each arm keeps leastWatched of its chance of being watched, and fewestLeft rows.
	leastWatched, fewestLeft = 0.3, 5
	// lifetimeDraws are few, since each takes a whole curve.
	lifetimeDraws = 30
)

// restrict sets the horizon, and weights the rows whose lifetime up to it is known by one over the chance of that,
// so that they stand for those that were cut short (Robins and Rotnitzky 1992). arms has each row's value of the treatment.
func (s *study) restrict(arms []float64) {
	if s.Dose != nil {
		arms = make([]float64, len(arms))
	}
	members := map[float64][]int{}
	for row, arm := range arms {
		members[arm] = append(members[arm], row)
	}
	watched, horizon := map[float64]outcome.Survival{}, math.Inf(1)
	for arm, rows := range members {
		steps := s.rows.Outcomes.Pick(rows).Watched()
		end := slices.IndexFunc(steps, func(step outcome.Step) bool {
			return step.Time > 0 && (step.Survival < leastWatched || step.Left < min(fewestLeft, len(rows)/2))
		})
		if watched[arm] = steps; end >= 0 {
			horizon = min(horizon, steps[end].Time)
		}
	}
	horizon = min(horizon, s.model.Spec.FollowUp.Longest)
	if unit := math.Pow(10, math.Floor(math.Log10(horizon))-1); unit >= 1 { // two digits, for people
		s.Horizon = math.Floor(horizon/unit) * unit
	} else {
		s.Horizon = math.Floor(horizon/unit) / math.Round(1/unit)
	}
	s.known = make([]float64, len(arms))
	for row, arm := range arms {
		if one := s.rows.At(row); one.Censored == 0 || one.Y >= s.Horizon {
			s.known[row] = 1 / max(watched[arm].At(math.Nextafter(min(one.Y, s.Horizon), -1)).Survival, leastWatched)
		}
	}
}
