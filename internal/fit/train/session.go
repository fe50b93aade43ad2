// Package train optimises one network with AdamW and early stopping, and draws its hyperparameters.
package train

import (
	"cmp"
	"context"
	"math"
	"math/bits"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

const (
	gradientClip = 1
	// rampShare of an annealed run raises the rate from zero, so that a high rate does not kill units at the start.
	rampShare = 0.02
	// annealedChecks is how often an annealed run scores the validation rows.
	annealedChecks = 50
	// worstLPPD stands for a score that is not finite, which JSON cannot hold.
	worstLPPD = -math.MaxFloat32
)

// StrongSignal marks a clean table, in nats a row over an untrained network. There the fit, and not the noise, limits
// the predictions, and Adam finds a finer fit far sooner than a chain does.
const StrongSignal = 1

// State is all that a training run needs to continue exactly.
type State struct {
	Hyper     Hyper   `json:"hyper"`
	Seed      uint64  `json:"seed"`
	MaxEpochs int     `json:"max_epochs"`
	Epoch     int     `json:"epoch"`
	BestEpoch int     `json:"best_epoch"`
	BestLPPD  float64 `json:"best_lppd"`
	BestRMSE  float64 `json:"best_rmse,omitempty"` // only under Hyper.ByRMSE

	// StartLPPD is the untrained network's, under Hyper.KeepLast.
	StartLPPD float64 `json:"start_lppd,omitempty"`
	// Restart is the epoch at which a second cycle began, if one did.
	Restart int `json:"restart,omitempty"`

	Best      []float32 `json:"-"` // the weights at BestEpoch
	Optimizer []float32 `json:"-"` // filled by Session.Sync
}

// Score ranks the weights at BestEpoch. Higher is better.
func (s *State) Score() float64 {
	if s.Hyper.ByRMSE {
		return -s.BestRMSE
	}
	return s.BestLPPD
}

// Finished reports whether the epochs or the patience have run out.
func (s *State) Finished() bool {
	patience := cmp.Or(s.Hyper.Patience, int(math.Ceil(s.Hyper.PatienceShare*float64(s.MaxEpochs))))
	return s.Epoch >= s.MaxEpochs || patience > 0 && s.Epoch-s.BestEpoch >= patience
}

// Session advances a State.
type Session struct {
	state      *State
	trainer    *mlp.Trainer
	evaluator  *mlp.Evaluator
	validation *mlp.Data
	// settled are the rows that the effects are fitted to.
	settled []*mlp.Data
}

// NewSession continues state, or starts it if it has only its Hyper, Seed and MaxEpochs.
// If the validation rows are held out, the effects are fitted to them too: a single network has no doubt to offer a new group or time.
func NewSession(spec mlp.Spec, training, validation *mlp.Data, holdsOut bool, state *State) (*Session, error) {
	start := spec.InitWeights(random.New(state.Seed, "initial weights"))
	s := &Session{state, mlp.NewTrainer(spec, training, start), mlp.NewEvaluator(spec), validation, []*mlp.Data{training}}
	if holdsOut {
		s.settled = append(s.settled, validation)
	}
	if state.Optimizer != nil {
		return s, s.trainer.Restore(state.Optimizer)
	}
	state.Best, state.BestLPPD = s.Weights(), worstLPPD
	if state.Hyper.ByRMSE {
		state.BestRMSE = math.MaxFloat32
	}
	if state.Hyper.KeepLast {
		state.StartLPPD = s.validationLPPD()
	}
	return s, nil
}

// Weights is a copy of the current weights.
func (s *Session) Weights() []float32 { return s.trainer.Weights() }

// Sync copies the optimiser into the state, which can then be saved.
func (s *Session) Sync() { s.state.Optimizer = s.trainer.State() }

// Epoch makes one pass over the training rows. If ctx is cancelled meanwhile it undoes the pass, so that a resumed run repeats it whole.
func (s *Session) Epoch(ctx context.Context) error {
	state, before := s.state, s.trainer.State()
	s.trainer.Epoch(mlp.Step{
		Batch:       state.Hyper.Batch,
		RateFrom:    state.rateAt(state.Epoch),
		RateTo:      state.rateAt(state.Epoch + 1),
		WeightDecay: state.Hyper.WeightDecay,
		Beta2:       state.Hyper.Beta2,
		Dropout:     state.Hyper.Dropout,
		Clip:        gradientClip,
		Key:         random.Key(state.Seed, "epoch", state.Epoch),
		Stop:        ctx.Done(),
	})
	if ctx.Err() != nil {
		return cmp.Or(s.trainer.Restore(before), ctx.Err())
	}
	state.Epoch++
	if state.settleDue() {
		s.trainer.Settle(s.settled...)
	}
	if state.checkDue() {
		s.keepIfBest()
	}
	if state.Epoch == state.MaxEpochs && state.Restart == 0 && state.Hyper.KeepLast && state.BestEpoch == state.Epoch && state.BestLPPD-state.StartLPPD > StrongSignal {
		state.Restart, state.MaxEpochs = state.Epoch, state.MaxEpochs+state.Hyper.MoreEpochs
	}
	return nil
}

func (s *Session) keepIfBest() {
	now := *s.state
	now.BestEpoch, now.BestLPPD = now.Epoch, s.validationLPPD()
	if now.Hyper.ByRMSE {
		now.BestRMSE = s.evaluator.RMSE(s.Weights(), s.validation)
	}
	if now.BestLPPD > worstLPPD && (now.Hyper.KeepLast && now.BestLPPD > now.StartLPPD || now.Score() > s.state.Score()) {
		*s.state = now
		copy(now.Best, s.Weights())
	}
}

func (s *Session) validationLPPD() float64 {
	if lppd := s.evaluator.LogDensities(s.Weights(), s.validation, nil); lppd > worstLPPD {
		return lppd
	}
	return worstLPPD
}

// settleDue comes first once the network has the plain effects of the columns, and before it can learn each group by its traits.
// It then comes at ever wider intervals.
func (s *State) settleDue() bool {
	const firstShare = 0.03
	first := int(math.Ceil(firstShare * float64(min(s.MaxEpochs, 200))))
	return s.Epoch == s.MaxEpochs || s.Epoch%first == 0 && bits.OnesCount(uint(s.Epoch/first)) == 1
}

func (s *State) checkDue() bool {
	return s.Hyper.Patience > 0 || (s.MaxEpochs-s.Epoch)%max(s.MaxEpochs/annealedChecks, 1) == 0
}

// rateAt is the learning rate after some epochs (Loshchilov and Hutter 2017).
func (s *State) rateAt(epoch int) float64 {
	if !s.Hyper.Annealed {
		return s.Hyper.Rate
	}
	done, cycle := float64(epoch-s.Restart), float64(s.MaxEpochs-s.Restart)
	return s.Hyper.Rate * min((done+1)/(rampShare*cycle), 1) * (1 + math.Cos(math.Pi*done/cycle)) / 2
}
