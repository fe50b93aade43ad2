package ensemble

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Mixture averages each row's density over members: networks as in Equation 3, or draws or whole
// chains as in Equation 4. The zero value has no members.
type Mixture struct {
	// Each row's total density is exp(peak)·sum, which cannot underflow.
	peak, sum, scratch []float32
	count              int
}

// Count is the sum of the counts that were added.
func (m *Mixture) Count() int { return m.count }

// Reset removes every member, and keeps the memory.
func (m *Mixture) Reset() { m.count = 0 }

// Add includes a member, count times, by its log density of each row.
func (m *Mixture) Add(logs []float32, count int) {
	n, share := len(logs), float32(count)
	if m.count += count; m.count == count {
		m.peak, m.sum, m.scratch = slices.Grow(m.peak[:0], n)[:n], slices.Grow(m.sum[:0], n)[:n], slices.Grow(m.scratch[:0], n)[:n]
		for row, log := range logs {
			m.peak[row], m.sum[row] = float32(floored(log)), share
		}
		return
	}
	peak, sum, ratios := m.peak[:n], m.sum[:n], m.scratch[:n]
	for row, log := range logs {
		ratios[row] = float32(-math.Abs(floored(log) - float64(peak[row])))
	}
	kernel.ExpInPlace(ratios)
	for row, log := range logs {
		if log := float32(floored(log)); log > peak[row] {
			peak[row], sum[row] = log, sum[row]*ratios[row]+share
		} else {
			sum[row] += share * ratios[row]
		}
	}
}

// RowLPPD is the log of each row's mean density.
func (m *Mixture) RowLPPD() []float32 {
	logs := make([]float32, len(m.sum))
	for row, sum := range m.sum {
		logs[row] = m.peak[row] + float32(math.Log(float64(sum)/float64(m.count)))
	}
	return logs
}

// LPPD is the mean of RowLPPD. The rows count the same if they have no weight between them.
func (m *Mixture) LPPD(weight []float64) float64 {
	total, rows := 0.0, floats.Sum(weight)
	if rows > 0 {
		for row, w := range weight {
			total += w * (float64(m.peak[row]) + math.Log(float64(m.sum[row])))
		}
		return total/rows - math.Log(float64(m.count))
	}
	for _, peak := range m.peak {
		total += float64(peak)
	}
	// One logarithm serves many sums. Each is between 1 and the count, so their product fits.
	for chunk := range slices.Chunk(m.sum, 24) {
		product := 1.0
		for _, sum := range chunk {
			product *= float64(sum)
		}
		total += math.Log(product)
	}
	return total/float64(len(m.sum)) - math.Log(float64(m.count))
}
