// Package ensemble scores mixtures of networks, and picks those that predict best together.
package ensemble

import (
	"math"
)

// logFloor stands for any log density that is lower or not finite, so that every score is finite
// and a row on which a network fails counts heavily against it.
const logFloor = -1e9

// Densities holds what each candidate makes of the validation rows.
type Densities struct {
	Log    [][]float32 // [candidate][row] log p(y | x)
	Weight []float32   // per row; nil means 1
}

// Pick is one step of greedy selection.
type Pick struct {
	Index int     // the candidate added
	LPPD  float64 // the proxy LPPD with it
}

// LPPD is the proxy LPPD (Equation 3) of an equal mixture of members. Without members it is -Inf.
func (d Densities) LPPD(members []int) float64 {
	if len(members) == 0 {
		return math.Inf(-1)
	}
	var mixture Mixture
	for _, member := range members {
		mixture.Add(d.Log[member], 1)
	}
	var weight []float64
	for _, w := range d.Weight {
		weight = append(weight, float64(w))
	}
	return mixture.LPPD(weight)
}

// Greedy starts empty and m times adds the unused candidate that gives the best proxy LPPD.
// Ties go to the lowest index. It stops early if it runs out of candidates.
func (d Densities) Greedy(m int) []Pick {
	t := d.exponentiate()
	var picks []Pick
	var members []int
	for range min(m, len(d.Log)) {
		best := t.mix(members).bestAddition(members)
		picks, members = append(picks, best), append(members, best.Index)
	}
	return picks
}
