package posterior

import (
	"context"
	"math"

	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const (
	// thinningLoss is the LPPD that thinning may cost on the check rows.
	thinningLoss = 0.002
	// mostComparedDraws stand for all the draws of a very long run.
	mostComparedDraws = 8192
)

// pool makes a model of the chains' draws, chosen or thinned evenly.
func (s subject) pool(ctx context.Context, chains []*chainlog.Chain, threads int) (*model.Model, error) {
	draws, owners := allDraws(chains)
	var kept []int
	switch settings := s.manifest.Settings; {
	case settings.KeepDraws == plan.KeepAll:
		kept = pick.Spread(len(draws), len(draws))
	case settings.ChooseDraws && len(draws) >= 2*plan.FewestChosenDraws:
		kept = chooseDraws(s.Network, draws, s.Sampled(), settings.Seed, threads)
	case settings.KeepDraws == plan.KeepEnough:
		kept = pick.Spread(len(draws), enoughDraws(s.Network, draws, s.Rows.Check(), plan.FewestKeptDraws(s.Network, s.Sampled().Len())))
	default:
		kept = pick.Spread(len(draws), settings.KeepDraws)
	}
	draws, err := s.levelled(ctx, pick.At(draws, kept), s.PackedSampled, threads)
	return s.newModel(draws, pick.At(owners, kept)), err
}

// allDraws also returns the chain that each came from.
func allDraws(chains []*chainlog.Chain) (draws [][]float32, owners []int) {
	for _, chain := range chains {
		for draw := range chain.Draws.Len() {
			draws, owners = append(draws, chain.Draws.At(draw)), append(owners, chain.Index)
		}
	}
	return draws, owners
}

// enoughDraws doubles keep until the LPPD of that many draws is that of all the draws.
func enoughDraws(spec mlp.Spec, draws [][]float32, rows mlp.Rows, keep int) int {
	if len(draws) <= keep {
		return len(draws)
	}
	data := rows.Pack(spec)
	lppd := func(keep int) float64 {
		mean := NewMeanDensity(spec, data)
		mean.Add(thinned(draws, keep)...)
		return mean.LPPD(rows.Weight)
	}
	all := lppd(mostComparedDraws)
	for keep < len(draws) && math.Abs(lppd(keep)-all) > thinningLoss {
		keep *= 2
	}
	return keep
}

func thinned[T any](all []T, keep int) []T { return pick.At(all, pick.Spread(len(all), keep)) }

func (s subject) newModel(draws [][]float32, owners []int) *model.Model {
	manifest := s.manifest
	return &model.Model{
		Schema: manifest.Schema, Inputs: s.Inputs, Target: s.Target, Spec: s.Network,
		Draws: draws, Weights: predictive.EqualWeights(len(draws)), Chains: owners,
		Info: model.Info{
			Sampler: string(manifest.Settings.Sampling.Sampler), Kernel: manifest.Kernel,
			Version: manifest.Version, Seed: manifest.Settings.Seed,
		},
	}
}

// Ensemble is the model of some candidates, before any sampling.
func Ensemble(r *record.Run, candidates []int) (*model.Model, error) {
	problem, err := r.Problem()
	if err != nil {
		return nil, err
	}
	var draws [][]float32
	var owners []int
	for position, candidate := range candidates {
		network, err := r.Candidate(candidate)
		if err != nil {
			return nil, err
		}
		draws, owners = append(draws, network.Best), append(owners, position)
	}
	networks := subject{r.Manifest, problem}.newModel(draws, owners)
	seen := problem.Rows.Training()
	if r.Manifest.Settings.From != "" {
		seen = problem.BeforeTest()
	}
	networks.Seen = problem.Network.Effects.SeenIn(seen.X, problem.Network.Inputs)
	return networks, nil
}
