// Package ensemble picks and weights the networks that predict best together.
package ensemble

import (
	"math"
	"slices"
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
	t := d.subset(members).exponentiate()
	all := make([]int, len(members))
	for i := range all {
		all[i] = i
	}
	return t.mix(all[1:]).lppdWith(0)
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

// Swap exchanges members for unused candidates until no exchange raises the proxy LPPD by more than
// its paired standard error. Smaller gains are mostly the validation rows' noise.
func (d Densities) Swap(members []int) []int {
	t := d.exponentiate()
	members = slices.Clone(members)
	for improved := len(members) < len(d.Log); improved; {
		improved = false
		for slot, current := range members {
			others := t.mix(slices.Delete(slices.Clone(members), slot, slot+1))
			rival := others.bestAddition(members).Index
			if gain, standardError := others.compare(rival, current); gain > standardError+minGain {
				members[slot], improved = rival, true
			}
		}
	}
	return members
}

// minGain keeps rounding from exchanging equal candidates for ever.
const minGain = 1e-9

func (d Densities) subset(members []int) Densities {
	chosen := Densities{Weight: d.Weight}
	for _, member := range members {
		chosen.Log = append(chosen.Log, d.Log[member])
	}
	return chosen
}
