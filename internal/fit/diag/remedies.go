package diag

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warmchain/warmchain/internal/model/likelihood"
)

// Remedy is what to do about one finding.
type Remedy struct {
	Advice string `json:"advice"`
	// If the remedy is another fit, Drop has the flags to leave out of it, and Add the arguments to give.
	Drop []string `json:"drop,omitempty"`
	Add  []string `json:"add,omitempty"`
}

const nothingToChange = "Nothing needs changing: the model is ready for `warmchain predict`."

// A remedy lengthens chains by this factor, and to at least so many steps of warm-up or draws.
const longerBy, leastAdvisedWarmup, leastAdvisedDraws = 4, 1000, 100

var (
	resume           = Remedy{Advice: "Finish the run with `warmchain resume RUN`."}
	warmStart        = refit("--init", "", "chains that start from trained networks need far fewer steps")
	freeDistribution = refit("--likelihood --transform --noise --preset", "", "the distribution is then chosen to suit the target")
	trainOnSuchRows  = Remedy{Advice: "The model fits the rows that it saw, so the held-out rows may differ from them: " +
		"train on rows like those that you will predict, or add a column that explains the difference."}
	distrustTheFuture = Remedy{Advice: "Take the intervals of later rows as too narrow: predict less far ahead and refit often, " +
		"name the series with --series, or add a column that explains the change."}
	distrustNewGroups = Remedy{Advice: "Take the intervals of new groups as too narrow: add more groups, or a column that explains how they differ."}
)

// refit words a remedy from its flags, so that the two cannot disagree.
func refit(drop, add, why string) Remedy {
	var remedy Remedy
	var changes []string
	if add != "" {
		remedy.Add, changes = strings.Fields(add), append(changes, "with "+add)
	}
	if drop != "" {
		remedy.Drop = strings.Fields(drop)
		listed := strings.Replace(drop, " ", ", ", max(len(remedy.Drop)-2, 0))
		if len(remedy.Drop) > 1 {
			last := strings.LastIndex(listed, " ")
			listed = listed[:last] + " or" + listed[last:]
		}
		changes = append(changes, "without "+listed)
	}
	remedy.Advice = fmt.Sprintf("Fit again %s: %s.", strings.Join(changes, ", and "), why)
	return remedy
}

func useLikelihood(other likelihood.Alternative) Remedy {
	return refit("", "--likelihood "+string(other.Name), other.Why)
}

func (s Setup) advice() likelihood.Advice { return likelihood.Advise(s.Likelihood, s.Exposed) }

// repeats reports whether two remedies are the same, or set one flag.
func (r Remedy) repeats(other Remedy) bool {
	return r.Advice == other.Advice || len(r.Add) > 0 && slices.Contains(other.Add, r.Add[0])
}

func (r *review) moreDraws() Remedy {
	draws := max(longerBy*r.Setup.Draws, leastAdvisedDraws)
	return Remedy{Advice: fmt.Sprintf("Sample for longer: `warmchain resume RUN --draws %d`.", draws), Add: []string{"--draws", strconv.Itoa(draws)}}
}

func (r *review) longerWarmup() Remedy {
	if r.coldStart() {
		return warmStart
	}
	warmup := leastAdvisedWarmup
	for _, c := range r.Chains {
		warmup = max(warmup, longerBy*c.Warmup)
	}
	return refit("", fmt.Sprint("--warmup ", warmup), "the chains then have time to settle")
}

// betterSteps is for a sampler that fails at its steps, or takes too small ones.
func (r *review) betterSteps() Remedy {
	if r.coldStart() {
		return warmStart
	}
	return refit("--sampler --energy-variance", strings.Join(r.longerWarmup().Add, " "), "the sampler can then tune its steps")
}

// saferModel is the next model that overfits less.
func (r *review) saferModel() Remedy {
	switch s := r.Setup; {
	case !s.Linear && !s.LearnedPrior:
		return refit("--prior --prior-sd --inputs --preset", "", "the default prior learns which columns to ignore")
	case !s.Linear:
		return refit("", "--hidden none --prior learned", "a linear model cannot overfit as a network can")
	case !s.LearnedPrior:
		return refit("--prior-sd", "--prior learned --inputs curved", "the model then learns which columns to ignore, and bounds far values")
	}
	return Remedy{Advice: "No model here is simpler: add rows, or leave out the columns that cannot matter with --ignore."}
}

// betterDistribution is the next likelihood to try when the predicted distributions are wrong.
func (r *review) betterDistribution() Remedy {
	switch advice := r.Setup.advice(); {
	case !r.Setup.Chosen && !advice.AnyShape:
		return freeDistribution
	case advice.Wider.Name != "":
		return useLikelihood(advice.Wider)
	}
	return r.longerWarmup()
}

// boundedDistribution is a likelihood that keeps to the target's floor, or to its ceiling.
func (r *review) boundedDistribution(floor bool) Remedy {
	t := r.Target
	switch graded := likelihood.OnGrades(r.Setup.Exposed); {
	case !r.Setup.Chosen && !r.Setup.advice().AnyShape:
		return freeDistribution
	case t.Graded && graded.Name != "":
		return useLikelihood(graded)
	case !floor:
		return Remedy{Advice: fmt.Sprintf("No likelihood here has a ceiling: fit a column that holds %g − %s, which has a floor instead.", t.Ceiling, t.Name)}
	}
	return useLikelihood(likelihood.NeverNegative(t.Counted, t.Least == 0))
}
