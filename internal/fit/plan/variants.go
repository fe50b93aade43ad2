package plan

import (
	"github.com/warmchain/warmchain/internal/fit/train"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// A Variant is a model that the search can choose: a network with one of the likelihoods. All take the same inputs.
type Variant struct {
	// Likelihood and Configuration count from 0, which is the one preferred. Only stored runs have a second configuration.
	Likelihood    int         `json:"likelihood"`
	Configuration int         `json:"configuration"`
	Network       mlp.Spec    `json:"network"`
	Search        train.Space `json:"search"`
	// Length gives its chains the same work as the first variant's.
	Length Length `json:"length"`
}

const (
	// trialsPerVariant are scored together, since one network's score is mostly the luck of its start.
	trialsPerVariant = 2
	// mostTrialRows tell variants apart. On a longer table even one epoch of each would take the chains' time.
	mostTrialRows = 250_000
)

// setVariants leaves the search to choose among the families. It needs trials to tell them apart,
// and a chain drawn from the prior has none.
func (o Options) setVariants(s *Settings, families []likelihood.Choice, rows RowCounts) {
	variants := make([]Variant, len(families))
	for i, family := range families {
		variants[i] = Variant{Likelihood: i, Network: s.Network, Search: s.Search}
		variants[i].Network.Likelihood, variants[i].Network.Settings = family.Name, family.Settings
		if family.Why != "" {
			s.Reasons = append(s.Reasons, family.Why)
		}
	}
	if len(variants) > 1 && !s.ColdStart && s.Counts.Trials != 0 {
		s.Variants = variants
		if rows.Train > mostTrialRows {
			s.TrialRows = mostTrialRows
		}
	}
	s.Recycle = !o.paper() && !s.Study && s.Variants == nil // a study's runs are independent
}

// Variant returns one by its index. A run without variants has only its own network.
func (s Settings) Variant(index int) Variant {
	if s.Variants == nil {
		return Variant{Network: s.Network, Search: s.Search, Length: s.Counts.Length}
	}
	return s.Variants[index]
}

// tried lists the variants that get trials: those that differ from the first in one way only.
func (s Settings) tried() []int {
	tried := []int{0}
	for i, variant := range s.Variants {
		if i > 0 && min(variant.Likelihood, variant.Configuration) == 0 {
			tried = append(tried, i)
		}
	}
	return tried
}

// VariantOf returns the index of the variant that a trial trains.
func (s Settings) VariantOf(trial int) int {
	tried := s.tried()
	return tried[trial%len(tried)]
}
