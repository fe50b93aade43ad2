package mlp

import (
	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// A View is rows that are read where they lie, a few at a time, so that a long table is never copied.
type View struct {
	// X holds the inputs, row by row.
	X []float32
	// Y is in the target's own units. Weight and Exposure may be nil.
	Y, Weight, Exposure []float64
}

func (v View) totalWeight() float64 {
	if v.Weight == nil {
		return float64(len(v.Y))
	}
	var total float64
	for _, weight := range v.Weight {
		total += weight
	}
	return total
}

// ForTraining returns Data that only a Trainer can read. It trains as a packed copy of the rows would.
func (v View) ForTraining(spec Spec) *Data {
	return &Data{layout: spec.layout(), rows: len(v.Y), totalWeight: v.totalWeight(), gatherer: func() gatherer { return v.newReader(spec) }}
}

// SampleForTraining is ForTraining for the listed rows only.
func (v View) SampleForTraining(spec Spec, rows []int) *Data {
	data := &Data{layout: spec.layout(), rows: len(rows), totalWeight: float64(len(rows))}
	if v.Weight != nil {
		data.totalWeight = 0
		for _, row := range rows {
			data.totalWeight += v.Weight[row]
		}
	}
	data.gatherer = func() gatherer { return &sampleReader{whole: v.newReader(spec), rows: rows} }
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

// A viewReader packs chosen rows of a View. Each goroutine needs its own.
type viewReader struct {
	View
	layout      kernel.Layout
	family      likelihood.Family
	tile, x     []float32
	y, exposure []float64
}

func (v View) newReader(spec Spec) *viewReader {
	return &viewReader{View: v, layout: spec.layout(), family: spec.Family(), tile: kernel.Aligned(spec.layout().Size())}
}

func (r *viewReader) Tile(rows []int32) []float32 {
	weights := r.pack(r.tile, rows)
	for i, row := range rows {
		if weights[i] = 1; r.Weight != nil {
			weights[i] = float32(r.Weight[row])
		}
	}
	return r.tile
}

// pack fills a tile but for the rows' weights, whose place it returns.
func (r *viewReader) pack(tile []float32, rows []int32) (weights []float32) {
	inputs := r.layout.Inputs
	r.x, r.y, r.exposure = r.x[:0], r.y[:0], r.exposure[:0]
	for _, row := range rows {
		r.x, r.y = append(r.x, r.X[int(row)*inputs:][:inputs]...), append(r.y, r.Y[row])
		if r.Exposure != nil {
			r.exposure = append(r.exposure, r.Exposure[row])
		}
	}
	if len(rows) < kernel.TileRows {
		clear(tile)
	}
	kernel.SetInputs(tile, r.x, inputs, len(rows))
	r.layout.SetTargets(tile, r.family.Observe(r.y, r.exposure), len(rows))
	return r.layout.Weights(tile)[:len(rows)]
}
