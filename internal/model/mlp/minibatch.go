package mlp

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Minibatch estimates a Posterior from one batch of rows at a time. It has no value until SelectBatch is called.
//
// The rows are cut, in order, into as many strata of equal weight as a batch has rows, and each gives one row,
// chosen by its weight. So a sorted table or uneven weights add no noise. Within an epoch a stratum gives each of
// its rows about once, so that most of the noise cancels.
type Minibatch struct {
	*Posterior
	reader *rowReader
	rows   []int32
	// An epoch has period batches, which take the places in a stratum stride apart.
	period, stride int
	// reached has the weight before every markRows-th row. It is nil without weights.
	reached []float64
	source  rand.PCG
}

const markRows = 16

// NewMinibatch has batches of the given size, or of all the rows if they are fewer. threads is as for NewGrowingPosterior.
func NewMinibatch(spec Spec, rows Rows, size int, threads func() int) *Minibatch {
	size = min(size, len(rows.Y))
	batch := &Data{layout: spec.layout(), rows: size, totalWeight: rows.TotalWeight()}
	batch.tiles = kernel.Aligned(ceilDiv(size, kernel.TileRows) * batch.layout.Size())
	m := &Minibatch{
		Posterior: newPosterior(spec, batch, threads),
		reader:    rows.newReader(spec), rows: make([]int32, size), period: ceilDiv(len(rows.Y), size),
	}
	// The golden section keeps consecutive batches far apart in a stratum, whose neighbouring rows may be alike.
	m.stride = int(float64(m.period) / math.Phi)
	for gcd(m.stride, m.period) != 1 {
		m.stride++
	}
	var sum float64
	for row, weight := range rows.Weight {
		if row%markRows == 0 {
			m.reached = append(m.reached, sum)
		}
		sum += weight
	}
	return m
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// SelectBatch implements mcmc.MinibatchTarget.
func (m *Minibatch) SelectBatch(seed uint64, batch int) {
	random.Reseed(&m.source, random.Key(seed, "minibatch epoch", batch/m.period))
	phase := float64(batch%m.period*m.stride%m.period) / float64(m.period)
	stratum := m.data.totalWeight / float64(len(m.rows))
	for i := range m.rows {
		place := float64(m.source.Uint64()>>11)*0x1p-53 + phase
		m.rows[i] = int32(m.rowAt((float64(i) + place - math.Floor(place)) * stratum))
	}
	for first := 0; first < len(m.rows); first += kernel.TileRows {
		tile, count := m.data.tile(first)
		weights := m.reader.pack(tile, m.rows[first:][:count])
		for i := range weights {
			weights[i] = float32(stratum)
		}
	}
}

// rowAt finds the row in which the running sum of the weights passes a value.
func (m *Minibatch) rowAt(weight float64) int {
	last := len(m.reader.Y) - 1
	if m.reached == nil {
		return min(int(weight), last)
	}
	mark, _ := slices.BinarySearch(m.reached, weight)
	mark = max(mark-1, 0)
	row := mark * markRows
	for sum := m.reached[mark] + m.reader.Weight[row]; sum <= weight && row < last; sum += m.reader.Weight[row] {
		row++
	}
	return row
}
