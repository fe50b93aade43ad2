// Package posterior turns chains into a verdict and a model: it screens them, pools and thins the
// healthy ones, and examines the predictions of the result.
package posterior

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/warmchain/warmchain/internal/fit/adjust"
	"github.com/warmchain/warmchain/internal/fit/chainlog"

	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/problem"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/model"
)

// ErrNoHealthyChain ends a run whose chains are all dying or stuck.
var ErrNoHealthyChain = errors.New("no chain is fit to use, so there is no model")

// Posterior is what the chains add up to.
type Posterior struct {
	Chains []*chainlog.Chain
	// Model pools the healthy chains. It is nil if there is none.
	Model *model.Model
	// Tested predicts the test rows. It is Model, unless that has learned from them.
	Tested    *model.Model
	Diagnosis diag.Report
	Warnings  []string
}

// Of pools and diagnoses the draws that a run has saved so far.
func Of(ctx context.Context, run *record.Run, threads int) (*Posterior, error) {
	problem, err := run.Problem()
	if err != nil {
		return nil, err
	}
	chains, partial, err := chainsWithDraws(run)
	if err != nil {
		return nil, err
	}
	return subject{run.Manifest, problem}.judge(ctx, chains, partial, threads)
}

// subject is what chains were drawn for.
type subject struct {
	manifest *record.Manifest
	*problem.Problem
}

func (s subject) judge(ctx context.Context, chains []*chainlog.Chain, partial bool, threads int) (*Posterior, error) {
	input, err := s.evidence(ctx, chains, threads)
	if err != nil {
		return nil, err
	}
	input.Partial, input.Setup = partial, s.describeSetup(chains)
	posterior := &Posterior{Chains: chains}
	var healthy []*chainlog.Chain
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
		if posterior.Model, err = s.pool(ctx, healthy, threads); err != nil {
			return nil, err
		}
		posterior.Model.Spec, posterior.Model.Info.Partial = s.Network.WithTraits(posterior.Model.Draws, s.Sampled()), partial
		if posterior.Tested, err = s.tested(ctx, posterior.Model, healthy, threads); err != nil {
			return nil, err
		}
		if posterior.Model.Adjustment, err = adjust.Fit(ctx, posterior.Model, s.Sampled(), threads); err != nil {
			return nil, err
		}
		if err := s.examine(ctx, posterior, healthy, &input, threads); err != nil {
			return nil, err
		}
	}
	posterior.Diagnosis = diag.Diagnose(input)
	return posterior, nil
}

func (p *Posterior) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// WhyNoModel explains a posterior without a model.
func (p *Posterior) WhyNoModel() error {
	return fmt.Errorf("%w:\n  %s\n%s", ErrNoHealthyChain, strings.Join(p.Warnings, "\n  "), p.Diagnosis.Advice)
}

// chainsWithDraws leaves out the chains that have yet to make a draw, and reports whether any chain is unfinished.
func chainsWithDraws(r *record.Run) (chains []*chainlog.Chain, partial bool, err error) {
	length, extended, err := r.Length()
	if err != nil {
		return nil, false, err
	}
	saved, err := r.Chains()
	partial = len(saved) < r.Manifest.Settings.Counts.Chains
	for _, chain := range saved {
		finished := chain.Reached(length, extended)
		partial = partial || !finished
		if finished || chain.Draws.Len() > 0 {
			chains = append(chains, chain)
		}
	}
	return chains, partial, err
}
