package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/warmchain/warmchain/internal/dataset"
	"github.com/warmchain/warmchain/internal/kernel"
	"github.com/warmchain/warmchain/internal/record"
)

// scoring turns log densities of some rows, on the network's scale, into a standardised LPPD.
type scoring struct {
	// share is each row's weight over the total, or nil if they all count the same.
	share []float64
	// offset is the mean log Jacobian from the network's scale to the standardised target.
	offset float64
}

func (s study) scoring(rows record.Part) scoring {
	var result scoring
	if total := floats.Sum(rows.Weight); total > 0 {
		result.share = floats.ScaleTo(make([]float64, rows.Len()), 1/total, rows.Weight)
	}
	if target := s.problem.Target; s.Manifest.Schema.Task == dataset.Regression {
		result.offset = math.Log(target.SD) + result.mean(rows.Len(), func(row int) float64 { return target.LogJacobian(rows.Y[row]) })
	}
	return result
}

func (s scoring) mean(rows int, value func(row int) float64) float64 {
	total := 0.0
	for row := range rows {
		if s.share == nil {
			total += value(row)
		} else {
			total += s.share[row] * value(row)
		}
	}
	if s.share == nil {
		return total / float64(rows)
	}
	return total
}

func (s scoring) lppd(logs []float32) float64 {
	return s.offset + s.mean(len(logs), func(row int) float64 { return float64(logs[row]) })
}

// part is what one chain gives to a pool: each row's log mean density over so many draws.
type part struct {
	logs  []float32
	draws int
}

// pool computes Equation 4 over the draws of several chains. It keeps scratch space between calls.
type pool struct {
	scoring
	peak, sum, scratch []float32
}

func (p *pool) lppd(parts []part) float64 {
	if len(parts) == 1 {
		return p.scoring.lppd(parts[0].logs)
	}
	p.peak = append(p.peak[:0], parts[0].logs...)
	peak := p.peak
	for _, part := range parts[1:] {
		for row, log := range part.logs[:len(peak)] {
			peak[row] = max(peak[row], log)
		}
	}
	p.sum, p.scratch = slices.Grow(p.sum[:0], len(peak)), slices.Grow(p.scratch[:0], len(peak))
	sum, ratios, draws := p.sum[:len(peak)], p.scratch[:len(peak)], 0
	clear(sum)
	for _, part := range parts {
		for row, log := range part.logs[:len(peak)] {
			ratios[row] = log - peak[row]
		}
		kernel.ExpInPlace(ratios)
		for row, ratio := range ratios {
			sum[row] += float32(part.draws) * ratio
		}
		draws += part.draws
	}
	return p.scoring.lppd(peak) + p.meanLog(sum) - math.Log(float64(draws))
}

// meanLog takes one logarithm for many sums. Each is between 1 and the number of draws, so their product fits.
func (p *pool) meanLog(sums []float32) float64 {
	if p.share != nil {
		return p.mean(len(sums), func(row int) float64 { return math.Log(float64(sums[row])) })
	}
	total := 0.0
	for chunk := range slices.Chunk(sums, 24) {
		product := 1.0
		for _, sum := range chunk {
			product *= float64(sum)
		}
		total += math.Log(product)
	}
	return total / float64(len(sums))
}
