package posterior

import (
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const survivalTimes = 24

// checkedTimes are quantiles of how long the rows were watched, or nil unless they are lifetimes.
func (s subject) checkedTimes() (times []float64) {
	if !s.Network.FollowUp.Lifetimes() {
		return nil
	}
	watched := slices.Sorted(slices.Values(s.Sampled().AtMost(surveyedRows).Y))
	for i := range survivalTimes {
		times = append(times, watched[(i+1)*len(watched)/(survivalTimes+1)])
	}
	return slices.Compact(times)
}

// describeLifetime takes the row's mean away from the checks that would compare it with a time that was cut short.
func (p prediction) describeLifetime(row *diag.Row, times []float64) {
	if times == nil {
		return
	}
	ended := p.Below
	if p.censored == 0 {
		ended = (p.Below + p.AtMost) / 2
	}
	row.Lifetime = &diag.Lifetime{Censored: p.censored, Mean: row.Model.Mean, Hazard: -math.Log(max(1-ended, predictive.LeastProbability))}
	for _, time := range times {
		row.Lifetime.Above = append(row.Lifetime.Above, p.Above(time))
	}
	row.Model, row.BelowFloor = diag.Forecast{Mean: math.NaN(), Score: p.Summary.LogDensity}, 0
}
