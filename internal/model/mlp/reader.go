package mlp

import (
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// ForTraining returns Data that only a Trainer can read. It trains as a packed copy of the rows would.
func (r Rows) ForTraining(spec Spec) *Data {
	return &Data{layout: spec.layout(), rows: len(r.Y), totalWeight: r.TotalWeight(), gatherer: func() gatherer { return r.newReader(spec) }}
}

// SampleForTraining is ForTraining for the listed rows only.
func (r Rows) SampleForTraining(spec Spec, rows []int) *Data {
	data := &Data{layout: spec.layout(), rows: len(rows)}
	for _, row := range rows {
		data.totalWeight += r.At(row).Weight
	}
	data.gatherer = func() gatherer { return &sampleReader{whole: r.newReader(spec), rows: rows} }
	return data
}

type sampleReader struct {
	whole  gatherer
	rows   []int
	chosen [kernel.TileRows]int32
}

func (s *sampleReader) Tile(rows []int32) []float32 {
	for i, row := range rows {
		s.chosen[i] = int32(s.rows[row])
	}
	return s.whole.Tile(s.chosen[:len(rows)])
}

// A gatherer returns a tile of 1 to TileRows rows, which is valid until its next call.
type gatherer interface{ Tile(rows []int32) []float32 }

// A rowReader packs chosen rows. Each goroutine needs its own.
type rowReader struct {
	Rows
	layout  kernel.Layout
	family  likelihood.Family
	tile    []float32
	chosen  Rows
	touched float64 // keeps the compiler from dropping the loads of fetch
}

func (r Rows) newReader(spec Spec) *rowReader {
	return &rowReader{Rows: r, layout: spec.layout(), family: spec.Family(), tile: kernel.Aligned(spec.layout().Size())}
}

func (r *rowReader) Tile(rows []int32) []float32 {
	weights := r.pack(r.tile, rows)
	for i, weight := range r.chosen.Weight {
		weights[i] = float32(weight)
	}
	return r.tile
}

// pack fills a tile but for the rows' weights, whose place it returns.
func (r *rowReader) pack(tile []float32, rows []int32) (weights []float32) {
	inputs := r.layout.Inputs
	r.fetch(rows)
	r.chosen.Clear()
	for _, row := range rows {
		r.chosen.Append(r.X[int(row)*inputs:][:inputs], r.At(int(row)))
	}
	if len(rows) < kernel.TileRows {
		clear(tile)
	}
	kernel.SetInputs(tile, r.chosen.X, inputs, len(rows))
	r.layout.SetTargets(tile, r.family.Observe(r.chosen.Outcomes), len(rows))
	return r.layout.Weights(tile)[:len(rows)]
}

// fetch reads each cache line of some rows in a loop so short that the misses overlap.
func (r *rowReader) fetch(rows []int32) {
	const line = 16
	inputs := r.layout.Inputs
	var x float32
	var y float64
	for _, row := range rows {
		values := r.X[int(row)*inputs:][:inputs]
		for i := 0; i < inputs; i += line {
			x += values[i]
		}
		x, y = x+values[inputs-1], y+r.Y[row]
	}
	r.touched = float64(x) + y
}
