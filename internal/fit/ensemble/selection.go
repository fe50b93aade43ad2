package ensemble

import (
	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/timing"
)

// Selection says where the chains start and how long they run.
type Selection struct {
	// Variant is the index of the model that the search chose.
	Variant int `json:"rival,omitempty"`
	// Candidates has the start of each chain, in the order of choice. It is empty for a cold start.
	Candidates []int `json:"candidates"`
	// ProxyLPPD is Equation 3 after each choice, on the network's scale.
	ProxyLPPD []float64 `json:"proxy_lppd"`
	// Length is the variant's, unless a time budget revised it.
	Length plan.Length   `json:"length"`
	Timing timing.Timing `json:"timing"`
}

// Arrays implements rundir.Record.
func (*Selection) Arrays() envelope.Arrays { return nil }
