package plan

import (
	"cmp"
	_ "embed" // for the portfolio
	"encoding/json"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/train"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// A Configuration is one way to build and train a network with the learned prior, for a table of any size.
type Configuration struct {
	// Width is that of each hidden layer, up to usualRows.
	Width     int `json:"width"`
	Depth     int `json:"depth"`
	CurveRank int `json:"curve_rank"`
	LevelRank int `json:"level_rank"`
	// These are the b of the prior's inverse gammas.
	InputScale  float64 `json:"input_scale"`
	HiddenScale float64 `json:"hidden_scale"`
	Rate        float64 `json:"learning_rate"`
	PriorShare  float64 `json:"prior_share"`
}

// shippedPortfolio is written by bench/portfolio.
//
//go:embed portfolio.json
var shippedPortfolio []byte

// Portfolio returns the configurations that a search tries, the best first.
func Portfolio() (portfolio []Configuration) {
	if err := json.Unmarshal(shippedPortfolio, &portfolio); err != nil {
		panic(err)
	}
	return portfolio
}

const (
	// Beyond usualRows a network widens with the fourth root of the rows, up to widestGrowth times.
	usualRows    = 4000
	widestGrowth = 4
	widthStep    = 8
)

// Hidden is the configuration's network for a number of training rows.
func (c Configuration) Hidden(rows int) []int {
	growth := min(max(math.Pow(float64(rows)/usualRows, 0.25), 1), widestGrowth)
	width := widthStep * int(math.Round(growth*float64(c.Width)/widthStep))
	return slices.Repeat([]int{max(width, c.Width)}, c.Depth)
}

// scales leave an input free to be idle or to dominate, and hold a layer near the size that keeps its units' variance.
func (c Configuration) scales() *mlp.Scales {
	input, output := mlp.InverseGamma{A: 0.5, B: c.InputScale}, mlp.InverseGamma{A: 1, B: 0.2}
	return &mlp.Scales{Input: input, Curve: input, Hidden: mlp.InverseGamma{A: 2, B: c.HiddenScale}, Location: output, Shape: output}
}

// configured gives a network what the user left to a configuration.
func (o Options) configured(network mlp.Spec, c Configuration, rows RowCounts) mlp.Spec {
	network.CurveRank, network.LevelRank = min(len(network.Curves), 1)*c.CurveRank, min(len(network.Levels), 1)*c.LevelRank
	if !o.learned() {
		return network
	}
	if network.Scales = c.scales(); o.Hidden == nil {
		network.Hidden = c.Hidden(rows.Train)
	}
	return network
}

// space is where a configuration's training hyperparameters are drawn from.
func (o Options) space(c Configuration, rows RowCounts) train.Space {
	var space train.Space
	switch {
	case o.Schedule == scheduleConstant:
		space = train.PaperSpace()
	case o.learned():
		space = train.BriefSpace(rows.Train, c.Rate)
	default:
		space = train.AnnealedSpace(rows.Train)
	}
	if o.learned() {
		space.PriorShare = c.PriorShare
	}
	space.ByRMSE = o.BestEpoch == byRMSE
	space.KeepLast = cmp.Or(o.BestEpoch, o.usualBestEpoch()) == byLast
	return space
}
