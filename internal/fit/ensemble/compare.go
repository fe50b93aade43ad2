package ensemble

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Leads reports whether the equal mixture of a has a higher LPPD than that of b, by more than some paired standard errors.
func (d Densities) Leads(a, b []int, standardErrors float64) bool {
	t := d.exponentiate()
	rowLPPD := func(members []int) []float64 {
		others, logs := t.mix(members[1:]), make([]float64, len(t.share))
		for row := range logs {
			logs[row] = others.logSumWith(members[0], row) - math.Log(float64(len(members)))
		}
		return logs
	}
	differences := rowLPPD(a)
	floats.Sub(differences, rowLPPD(b))
	gain, variance := floats.Dot(t.share, differences), 0.0
	for row, difference := range differences {
		deviation := t.share[row] * (difference - gain)
		variance += deviation * deviation
	}
	return gain > standardErrors*math.Sqrt(variance)
}
