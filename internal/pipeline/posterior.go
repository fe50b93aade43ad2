package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/warmchain/warmchain/internal/diag"
	"github.com/warmchain/warmchain/internal/mlp"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/plan"
	"github.com/warmchain/warmchain/internal/predictive"
)

const (
	// thinningLoss is the LPPD that thinning may cost on the check rows.
	thinningLoss = 0.002
	// mostComparedDraws stand for all the draws of a very long run.
	mostComparedDraws = 8192
)

// ErrNoHealthyChain ends a run whose chains are all dying or stuck.
var ErrNoHealthyChain = errors.New("no chain is fit to use, so there is no model")

// Posterior is what the chains add up to.
type Posterior struct {
	Chains []*Chain
	// Model pools the healthy chains. It is nil if there is none.
	Model     *model.Model
	Diagnosis diag.Report
	Warnings  []string
}

// Posterior pools and diagnoses the draws that are saved so far.
func (r *Run) Posterior(ctx context.Context, threads int) (*Posterior, error) {
	chains, partial, err := r.chainsWithDraws()
	if err != nil {
		return nil, err
	}
	input, err := r.evidence(ctx, chains, threads)
	if err != nil {
		return nil, err
	}
	input.Partial = partial
	posterior := &Posterior{Chains: chains}
	var healthy []*Chain
	for i, health := range diag.Screen(input) {
		switch chain := chains[i]; {
		case chain.Failure != "":
			posterior.warn("chain %d could not start, and is left out of the model: %s", chain.Index, chain.Failure)
		case health.Status != diag.Healthy:
			posterior.warn("chain %d is %s, and is left out of the model: %s", chain.Index, health.Status, health.Reason)
		default:
			healthy = append(healthy, chain)
		}
	}
	if len(healthy) > 0 {
		posterior.Model = r.pool(healthy)
		posterior.Model.Info.Partial = partial
		if err := r.calibrate(ctx, posterior, &input, threads); err != nil {
			return nil, err
		}
	}
	posterior.Diagnosis = diag.Diagnose(input)
	return posterior, nil
}

func (p *Posterior) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// errNoModel explains a posterior without a model.
func (p *Posterior) errNoModel() error {
	return fmt.Errorf("%w:\n  %s\n%s", ErrNoHealthyChain, strings.Join(p.Warnings, "\n  "), p.Diagnosis.Advice)
}

// chainsWithDraws leaves out the chains that have yet to make a draw, and reports whether any chain is unfinished.
func (r *Run) chainsWithDraws() (chains []*Chain, partial bool, err error) {
	length, extended, err := r.Length()
	if err != nil {
		return nil, false, err
	}
	saved, err := r.Chains()
	partial = len(saved) < r.Manifest.Settings.Counts.Chains
	for _, chain := range saved {
		finished := chain.reached(length, extended)
		partial = partial || !finished
		if finished || chain.Draws.Len() > 0 {
			chains = append(chains, chain)
		}
	}
	return chains, partial, err
}

// pool makes a model of the chains' draws, thinned evenly.
func (r *Run) pool(chains []*Chain) *model.Model {
	var draws [][]float32
	var owners []int
	for _, chain := range chains {
		for draw := range chain.Draws.Len() {
			draws, owners = append(draws, chain.Draws.At(draw)), append(owners, chain.Index)
		}
	}
	keep := r.Manifest.Settings.KeepDraws
	switch keep {
	case plan.KeepAll:
		keep = len(draws)
	case plan.KeepEnough:
		keep = enoughDraws(r.Manifest.Settings.Network, draws, r.Rows.Check().Pack(), fewestKeptDraws(r.Manifest.Settings, r.Rows))
	}
	return r.newModel(thinned(draws, keep), thinned(owners, keep))
}

func fewestKeptDraws(settings plan.Settings, rows *Rows) int {
	return plan.FewestKeptDraws(settings.Network, rows.Sampled(settings.SampleOnValidation).Len())
}

// enoughDraws doubles keep until the LPPD of that many draws is that of all the draws.
func enoughDraws(spec mlp.Spec, draws [][]float32, rows *mlp.Data, keep int) int {
	if len(draws) <= keep {
		return len(draws)
	}
	lppd := func(keep int) float64 {
		mean := NewMeanDensity(spec, rows)
		mean.Add(thinned(draws, keep)...)
		return mean.LPPD()
	}
	all := lppd(mostComparedDraws)
	for keep < len(draws) && math.Abs(lppd(keep)-all) > thinningLoss {
		keep *= 2
	}
	return keep
}

func thinned[T any](all []T, keep int) []T {
	var kept []T
	for _, i := range Spread(len(all), keep) {
		kept = append(kept, all[i])
	}
	return kept
}

func (r *Run) newModel(draws [][]float32, owners []int) *model.Model {
	manifest := r.Manifest
	return &model.Model{
		Schema: manifest.Schema, Inputs: manifest.Inputs, Target: manifest.Target, Spec: manifest.Settings.Network,
		Draws: draws, Weights: predictive.EqualWeights(len(draws)), Chains: owners,
		Info: model.Info{
			Sampler: string(manifest.Settings.Sampling.Sampler), Kernel: manifest.Kernel,
			Version: manifest.Version, Seed: manifest.Settings.Seed,
		},
	}
}

// Ensemble is the model of some candidates, before any sampling.
func (r *Run) Ensemble(candidates []int) (*model.Model, error) {
	var draws [][]float32
	var owners []int
	for position, candidate := range candidates {
		network, err := r.Candidate(candidate)
		if err != nil {
			return nil, err
		}
		draws, owners = append(draws, network.Best), append(owners, position)
	}
	return r.newModel(draws, owners), nil
}
