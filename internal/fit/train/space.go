package train

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

// Hyper holds the hyperparameters of one training run.
type Hyper struct {
	Rate        float64 `json:"learning_rate"`
	Batch       int     `json:"batch"`
	WeightDecay float64 `json:"weight_decay"`
	Dropout     float64 `json:"dropout"`
	// Patience is the number of epochs without a better validation score after which training stops.
	// With 0 it runs every epoch.
	Patience int `json:"patience"`
	// PatienceShare gives the patience as a share of the epochs.
	PatienceShare float64 `json:"patience_share,omitempty"`
	// Annealed lowers the rate to zero along a cosine over the epochs.
	Annealed bool `json:"annealed"`
	// ByRMSE judges a regression's epochs by validation RMSE. The LPPD peaks earlier, since the scale overfits before the mean.
	ByRMSE bool `json:"by_rmse,omitempty"`
	// KeepLast keeps the last weights that score better than the untrained network, and not the best.
	// A start that is overfitted beyond that can trap its chain.
	KeepLast bool `json:"keep_last,omitempty"`
	// MoreEpochs are a second cycle of the rate, for a network that has found a strong signal in its first.
	MoreEpochs int `json:"more_epochs,omitempty"`
	// Beta2 is as in mlp.Step.
	Beta2 float64 `json:"beta2,omitempty"`
}

// Range is a closed interval.
type Range struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func (r Range) uniform(u float64) float64 { return r.Low + u*(r.High-r.Low) }

func (r Range) logUniform(u float64) float64 { return r.Low * math.Pow(r.High/r.Low, u) }

// Space is the region of a random search. Rate, Batch and WeightDecay are log-uniform.
type Space struct {
	Rate          Range   `json:"learning_rate"`
	Batch         Range   `json:"batch"`
	WeightDecay   Range   `json:"weight_decay"`
	Dropout       Range   `json:"dropout"`
	Patience      Range   `json:"patience"`
	Annealed      bool    `json:"annealed"`
	ByRMSE        bool    `json:"by_rmse,omitempty"`
	KeepLast      bool    `json:"keep_last,omitempty"`
	Beta2         float64 `json:"beta2,omitempty"`
	PatienceShare float64 `json:"patience_share,omitempty"`
	// MostEpochs, if positive, is all that this way of training can use.
	MostEpochs int `json:"most_epochs,omitempty"`
	// FirstEpochs, if positive, end the first cycle of the rate. Only a network that has found a strong signal gets the rest.
	FirstEpochs int `json:"first_epochs,omitempty"`
	// PriorShare is in stored runs only. Training ignores it.
	PriorShare float64 `json:"prior_share,omitempty"`
}

// PaperSpace completes Appendix A.3, which names the hyperparameters but not their ranges.
func PaperSpace() Space {
	return Space{
		Rate:        Range{3e-4, 1e-2},
		Batch:       Range{96, 768},
		WeightDecay: Range{1e-4, 1e-1},
		Dropout:     Range{0, 0.1},
		Patience:    Range{50, 400},
	}
}

// AnnealedSpace is for the normal prior. Its batch grows with the root of the rows, so that a small table
// still gets many steps in an epoch. Its weight decay falls with them, as a prior's pull on the mean loss does.
func AnnealedSpace(rows int) Space {
	batch := min(max(2.5*math.Sqrt(float64(rows)), 32), 1024)
	decay := 1000 / float64(max(rows, 1000))
	return Space{
		Rate:        Range{1e-2, 5e-2},
		Batch:       Range{batch, batch},
		WeightDecay: Range{3e-3 * decay, 1e-1 * decay},
		Annealed:    true,
	}
}

// BriefSpace is for the learned prior. Adam's short memory (Holzmüller, Grinsztajn and Steinwart 2024)
// settles a network in a few thousand updates, which leaves the time to the chains.
func BriefSpace(rows int) Space {
	const rate, spread, fewestUpdates, fewestEpochs, fineUpdates, patienceShare = 0.02, 1.25, 1200, 120, 12_000, 0.3
	space := AnnealedSpace(rows)
	space.Rate, space.WeightDecay, space.Beta2 = Range{rate / spread, rate * spread}, Range{0.02, 0.02}, 0.95
	space.PatienceShare = patienceShare
	epochsPerUpdate := min(space.Batch.Low/float64(rows), 1)
	space.FirstEpochs = max(fewestEpochs, int(fewestUpdates*epochsPerUpdate))
	space.MostEpochs = space.FirstEpochs + int(fineUpdates*epochsPerUpdate)
	return space
}

// FirstCycle is the part of so many epochs that every network gets.
func (s Space) FirstCycle(epochs int) int { return min(epochs, cmp.Or(s.FirstEpochs, epochs)) }

// SecondCycle is the rest, unless that is so short that it would only undo the first.
func (s Space) SecondCycle(epochs int) int {
	if first := s.FirstCycle(epochs); epochs >= 2*first {
		return epochs - first
	}
	return 0
}

// Draw picks one trial of the search.
func (s Space) Draw(rng *rand.Rand) Hyper { return s.at(rng.Float64) }

// Middle is the choice when there is no search.
func (s Space) Middle() Hyper { return s.at(func() float64 { return 0.5 }) }

func (s Space) at(position func() float64) Hyper {
	return Hyper{
		Rate:          s.Rate.logUniform(position()),
		Batch:         kernel.BatchMultiple * int(math.Round(s.Batch.logUniform(position())/kernel.BatchMultiple)),
		WeightDecay:   s.WeightDecay.logUniform(position()),
		Dropout:       s.Dropout.uniform(position()),
		Patience:      int(math.Round(s.Patience.uniform(position()))),
		PatienceShare: s.PatienceShare,
		Annealed:      s.Annealed,
		ByRMSE:        s.ByRMSE,
		KeepLast:      s.KeepLast,
		Beta2:         s.Beta2,
	}
}
