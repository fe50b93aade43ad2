package ensemble

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// tiny is the smallest sum or running product of ratios that is used as it is. Its square is a normal float64.
const tiny = 1e-140

// table holds the densities, exponentiated once, as ratios to the best in each row. It lets Greedy
// try every candidate at every step without the exponentials that a Mixture would take.
type table struct {
	Densities
	ratio    [][]float64 // [candidate][row]
	top      []float64   // per row, the best log density
	share    []float64   // per row, the weight over the total
	meanTop  float64
	weighted bool
}

func floored(log float32) float64 {
	if log > logFloor && log <= math.MaxFloat32 {
		return float64(log)
	}
	return logFloor
}

func (d Densities) exponentiate() *table {
	t := &table{Densities: d}
	if len(d.Log) == 0 {
		return t
	}
	t.top = slices.Repeat([]float64{logFloor}, len(d.Log[0]))
	for _, logs := range d.Log {
		for row, log := range logs {
			if value := floored(log); value > t.top[row] {
				t.top[row] = value
			}
		}
	}
	for _, logs := range d.Log {
		ratios := make([]float64, len(logs))
		for row, log := range logs {
			ratios[row] = math.Exp(floored(log) - t.top[row])
		}
		t.ratio = append(t.ratio, ratios)
	}
	t.shareOut()
	return t
}

// shareOut normalises the weights. Rows with no weight at all between them count equally.
func (t *table) shareOut() {
	t.share = slices.Repeat([]float64{1}, len(t.top))
	t.weighted = slices.ContainsFunc(t.Weight, func(w float32) bool { return w != t.Weight[0] })
	if t.weighted {
		for row, weight := range t.Weight {
			t.share[row] = float64(weight)
		}
	}
	if len(t.share) > 0 {
		floats.Scale(1/floats.Sum(t.share), t.share)
		t.meanTop = floats.Dot(t.share, t.top)
	}
}

// partial is a set of members that waits for one more.
type partial struct {
	*table
	members []int
	sum     []float64 // per row, over the members' ratios
}

func (t *table) mix(members []int) partial {
	sum := make([]float64, len(t.top))
	for _, member := range members {
		floats.Add(sum, t.ratio[member])
	}
	return partial{t, members, sum}
}

// logSumWith is the log of one row's summed ratios, candidate included.
func (m partial) logSumWith(candidate, row int) float64 {
	if sum := m.sum[row] + m.ratio[candidate][row]; sum > tiny {
		return math.Log(sum)
	}
	logs := []float64{floored(m.Log[candidate][row])}
	for _, member := range m.members {
		logs = append(logs, floored(m.Log[member][row]))
	}
	return floats.LogSumExp(logs) - m.top[row]
}

func (m partial) lppdWith(candidate int) float64 {
	lppd := m.meanTop - math.Log(float64(len(m.members)+1))
	if !m.weighted && len(m.share) > 0 {
		return lppd + m.share[0]*m.totalLogSumWith(candidate)
	}
	for row, share := range m.share {
		lppd += share * m.logSumWith(candidate, row)
	}
	return lppd
}

// totalLogSumWith adds logSumWith over the rows, with one logarithm for each long run of products.
func (m partial) totalLogSumWith(candidate int) float64 {
	total, product := 0.0, 1.0
	for row, ratio := range m.ratio[candidate] {
		sum := m.sum[row] + ratio
		if sum <= tiny {
			total += m.logSumWith(candidate, row)
			continue
		}
		if product *= sum; product < tiny || product > 1/tiny {
			total, product = total+math.Log(product), 1
		}
	}
	return total + math.Log(product)
}

func (m partial) bestAddition(used []int) Pick {
	best := Pick{Index: -1}
	for candidate := range m.Log {
		if slices.Contains(used, candidate) {
			continue
		}
		if lppd := m.lppdWith(candidate); best.Index < 0 || lppd > best.LPPD {
			best = Pick{candidate, lppd}
		}
	}
	return best
}
