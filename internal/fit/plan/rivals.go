package plan

import (
	"reflect"
	"slices"

	"github.com/warmchain/warmchain/internal/fit/ensemble"
	"github.com/warmchain/warmchain/internal/fit/train"
	"github.com/warmchain/warmchain/internal/model/likelihood"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// A Rival is a model that the search can choose: one likelihood in one configuration. All take the same inputs.
type Rival struct {
	// Likelihood and Configuration count from 0, which is the one preferred.
	Likelihood    int         `json:"likelihood"`
	Configuration int         `json:"configuration"`
	Network       mlp.Spec    `json:"network"`
	Search        train.Space `json:"search"`
	// Length gives its chains the same work as the first rival's.
	Length Length `json:"length"`
}

const (
	// trialsPerRival are scored together, since one network's score is mostly the luck of its start.
	trialsPerRival = 2
	// mostTrialRows tell rivals apart. On a longer table even one epoch of each would take the chains' time.
	mostTrialRows = 250_000
	// clearLead is the number of standard errors by which a rival must beat one that is preferred.
	clearLead = 1
)

// setRivals leaves the search to choose among the families and the configurations. It needs trials to tell them apart,
// and a chain drawn from the prior has none.
func (o Options) setRivals(s *Settings, families []likelihood.Choice, rows RowCounts) {
	networks := make([]mlp.Spec, len(families))
	for i, family := range families {
		networks[i] = s.Network
		networks[i].Likelihood, networks[i].Settings = family.Name, family.Settings
		if family.Why != "" {
			s.Reasons = append(s.Reasons, family.Why)
		}
	}
	if rivals := o.rivals(networks, rows); len(rivals) > 1 && !s.ColdStart && s.Counts.Trials != 0 {
		s.Rivals = rivals
		if rows.Train > mostTrialRows {
			s.TrialRows = mostTrialRows
		}
	}
	s.Recycle = !o.paper() && !s.Study && s.Rivals == nil // a study's runs are independent
}

// rivals pairs each likelihood's network with each configuration that the options leave distinct.
func (o Options) rivals(networks []mlp.Spec, rows RowCounts) []Rival {
	var rivals []Rival
	var kept []Rival
	for _, c := range o.Portfolio {
		own := Rival{Network: o.configured(networks[0], c, rows), Search: o.space(c, rows)}
		if slices.ContainsFunc(kept, func(other Rival) bool { return reflect.DeepEqual(other, own) }) {
			continue
		}
		for family, network := range networks {
			rivals = append(rivals, Rival{Likelihood: family, Configuration: len(kept), Network: o.configured(network, c, rows), Search: own.Search})
		}
		kept = append(kept, own)
	}
	return rivals
}

// Rival returns one by its index. A run without rivals has only its own network.
func (s Settings) Rival(index int) Rival {
	if s.Rivals == nil {
		return Rival{Network: s.Network, Search: s.Search, Length: s.Counts.Length}
	}
	return s.Rivals[index]
}

// tried lists the rivals that get trials: those that differ from the first in one way only.
func (s Settings) tried() []int {
	tried := []int{0}
	for i, rival := range s.Rivals {
		if i > 0 && min(rival.Likelihood, rival.Configuration) == 0 {
			tried = append(tried, i)
		}
	}
	return tried
}

// RivalOf returns the index of the rival that a trial trains.
func (s Settings) RivalOf(trial int) int {
	tried := s.tried()
	return tried[trial%len(tried)]
}

// Winner takes the best likelihood and the best configuration, given each trial's score of the same rows.
func (s Settings) Winner(trials ensemble.Densities) int {
	members := map[int][]int{}
	for trial := range trials.Log {
		members[s.RivalOf(trial)] = append(members[s.RivalOf(trial)], trial)
	}
	best := func(runs func(Rival) bool) Rival {
		leader := 0
		for _, i := range s.tried()[1:] {
			// An ensemble gains by its size alone, so both sides get the same.
			size := min(len(members[i]), len(members[leader]))
			if runs(s.Rival(i)) && size > 0 && trials.Leads(members[i][:size], members[leader][:size], clearLead) {
				leader = i
			}
		}
		return s.Rival(leader)
	}
	family := best(func(r Rival) bool { return r.Configuration == 0 }).Likelihood
	configuration := best(func(r Rival) bool { return r.Likelihood == 0 }).Configuration
	return max(slices.IndexFunc(s.Rivals, func(r Rival) bool { return r.Likelihood == family && r.Configuration == configuration }), 0)
}
