package explore

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/warmchain/warmchain/mcmc"
)

// scene is a target, how to draw it, and the runs recorded on it.
type scene struct {
	Name  string `json:"name"`
	About string `json:"about"`
	// Shading is a square grid, row by row from the bottom, of the share of probability that lies
	// at lower density. Only a plane has one.
	Shading fractions `json:"shading"`
	// Observations holds x, y pairs. Only a regression has them, and its frames are curves.
	Observations fractions `json:"observations"`
	StepSizes    []float64 `json:"step_sizes"`
	Runs         [][]run   `json:"runs"` // by sampler, then step size

	target       mcmc.Target // safe for concurrent use
	start        []float64
	smallestStep float64
	length       float64 // HMC's longest path, and MCLMC's decoherence length
	// draw turns a position into the fractions of the picture's sides that show it.
	draw func(position []float64) []float64
	// measure gives the quantities whose ESS and spread are reported, and sd their true spread.
	measure func(position []float64) []float64
	sd      []float64
}

func allScenes(ctx context.Context) ([]*scene, error) {
	network, err := networkScene(ctx)
	if err != nil {
		return nil, err
	}
	return append(planeScenes(), network), nil
}

// fractions holds places in a picture, where 0 and 1 are its edges, in 16 bits each. The bits span
// -1.5 to 2.5, so that a line that leaves the picture keeps its direction. JSON makes it base64.
type fractions []byte

func (f *fractions) add(values ...float64) {
	for _, value := range values {
		level := min(max((value+1.5)/4, 0), 1) * math.MaxUint16
		*f = binary.LittleEndian.AppendUint16(*f, uint16(math.Round(level)))
	}
}

// interval is one side of a picture.
type interval struct{ low, high float64 }

func (i interval) fraction(x float64) float64  { return (x - i.low) / (i.high - i.low) }
func (i interval) at(fraction float64) float64 { return i.low + fraction*(i.high-i.low) }
