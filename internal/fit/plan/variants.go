package plan

import (
	"reflect"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/train"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// A Variant is a model that the search can choose: one likelihood in one configuration. All take the same inputs.
type Variant struct {
	// Likelihood and Configuration count from 0, which is the one preferred.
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

// setVariants leaves the search to choose among the families and the configurations. It needs trials to tell them apart,
// and a chain drawn from the prior has none.
func (o Options) setVariants(s *Settings, families []likelihood.Choice, rows RowCounts) {
	networks := make([]mlp.Spec, len(families))
	for i, family := range families {
		networks[i] = s.Network
		networks[i].Likelihood, networks[i].Settings = family.Name, family.Settings
		if family.Why != "" {
			s.Reasons = append(s.Reasons, family.Why)
		}
	}
	if variants := o.variants(networks, rows); len(variants) > 1 && !s.ColdStart && s.Counts.Trials != 0 {
		s.Variants = variants
		if rows.Train > mostTrialRows {
			s.TrialRows = mostTrialRows
		}
	}
	s.Recycle = !o.paper() && !s.Study && s.Variants == nil // a study's runs are independent
}

// variants pairs each likelihood's network with each configuration that the options leave distinct.
func (o Options) variants(networks []mlp.Spec, rows RowCounts) []Variant {
	var variants []Variant
	var kept []Variant
	for _, c := range o.Portfolio {
		own := Variant{Network: o.configured(networks[0], c, rows), Search: o.space(c, rows)}
		if slices.ContainsFunc(kept, func(other Variant) bool { return reflect.DeepEqual(other, own) }) {
			continue
		}
		for family, network := range networks {
			variants = append(variants, Variant{Likelihood: family, Configuration: len(kept), Network: o.configured(network, c, rows), Search: own.Search})
		}
		kept = append(kept, own)
	}
	return variants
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
