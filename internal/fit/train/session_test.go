package train

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

var spec = mlp.Spec{Inputs: 1, Hidden: []int{8}, Activation: mlp.Tanh, Likelihood: mlp.Gaussian, PriorSD: 1}

const noise = 0.1

func sine(seed uint64, n int) *mlp.Data {
	rng := random.New(seed, "sine")
	var rows mlp.Table
	for range n {
		x := 4*rng.Float64() - 2
		rows.X, rows.Y = append(rows.X, float32(x)), append(rows.Y, float32(math.Sin(2*x)+noise*rng.NormFloat64()))
	}
	return mlp.NewData(1, rows)
}

// finish trains to the end, with a new session, as after a crash, every so many epochs.
func finish(t *testing.T, state State, restartEvery int) State {
	t.Helper()
	training, validation := sine(1, 240), sine(2, 1000)
	for !state.Finished() {
		session, err := NewSession(spec, training, validation, true, &state)
		if err != nil {
			t.Fatal(err)
		}
		for epoch := 0; epoch < restartEvery && !state.Finished(); epoch++ {
			mustEpoch(t, session)
		}
		session.Sync()
	}
	if kept := mlp.NewEvaluator(spec).LogDensities(state.Best, validation, nil); kept != state.BestLPPD {
		t.Errorf("the kept weights score %v, and the best epoch %v", kept, state.BestLPPD)
	}
	return state
}

func TestAnnealedTrainingNearsTheTrueDensity(t *testing.T) {
	got := finish(t, State{Hyper: AnnealedSpace(240).Middle(), MaxEpochs: 600}, 600)
	if truth := -0.5 * math.Log(2*math.Pi*math.E*noise*noise); math.Abs(got.BestLPPD-truth) > 0.12 {
		t.Errorf("LPPD %.3f, and the true model's is %.3f", got.BestLPPD, truth)
	}
}

func TestEarlyStoppingAndRestartsAgree(t *testing.T) {
	for _, byRMSE := range []bool{false, true} {
		start := State{Hyper: Hyper{Rate: 0.03, Batch: 48, Dropout: 0.05, Patience: 7, ByRMSE: byRMSE}, MaxEpochs: 5000}
		unbroken, broken := finish(t, start, 5000), finish(t, start, 1)
		if unbroken.Epoch != unbroken.BestEpoch+7 {
			t.Errorf("stopped at epoch %d, with the best at %d", unbroken.Epoch, unbroken.BestEpoch)
		}
		if !slices.Equal(unbroken.Optimizer, broken.Optimizer) {
			t.Error("restarting after every epoch changed the training")
		}
	}
}

func TestEachScoreKeepsTheEpochThatIsBestByIt(t *testing.T) {
	// On so few rows the scale overfits early, and the two scores disagree.
	training, validation, evaluator := sine(1, 24), sine(2, 1000), mlp.NewEvaluator(spec)
	bestEpochs := map[bool]int{}
	for _, byRMSE := range []bool{false, true} {
		state := State{Hyper: Hyper{Rate: 0.03, Batch: 24, Patience: 1000, ByRMSE: byRMSE}, MaxEpochs: 600}
		session, err := NewSession(spec, training, validation, true, &state)
		if err != nil {
			t.Fatal(err)
		}
		score := func(weights []float32) float64 {
			if byRMSE {
				return -evaluator.RMSE(weights, validation)
			}
			return evaluator.LogDensities(weights, validation, nil)
		}
		var scores []float64
		for !state.Finished() {
			mustEpoch(t, session)
			scores = append(scores, score(session.Weights()))
		}
		if best := slices.Max(scores); score(state.Best) != best || state.Score() != best {
			t.Errorf("by RMSE %v: kept %v and reports %v, but the best was %v", byRMSE, score(state.Best), state.Score(), best)
		}
		bestEpochs[byRMSE] = state.BestEpoch
	}
	if bestEpochs[false] == bestEpochs[true] {
		t.Errorf("both scores chose epoch %d, so this case cannot tell them apart", bestEpochs[true])
	}
}

func TestThePaperSearchCoversItsRanges(t *testing.T) {
	const trials = 2000
	space, rng := PaperSpace(), random.New(1, "search")
	below := 0.0
	for range trials {
		h := space.Draw(rng)
		if h.Rate < 3e-4 || h.Rate > 1e-2 || h.Batch < 96 || h.Batch > 768 || h.WeightDecay < 1e-4 || h.WeightDecay > 0.1 ||
			h.Dropout > 0.1 || h.Patience < 50 || h.Patience > 400 || h.Annealed {
			t.Fatalf("%+v is outside the space", h)
		}
		if h.Rate < math.Sqrt(3e-4*1e-2) {
			below++
		}
	}
	if math.Abs(below/trials-0.5) > 4*0.5/math.Sqrt(trials) {
		t.Errorf("%v of %d rates are below the geometric middle", below, trials)
	}
}

func TestKeepLastOverfitsButNeverBeyondTheUntrainedNetwork(t *testing.T) {
	training, validation := sine(1, 12), sine(2, 1000)
	run := func(keepLast bool) State {
		state := State{Hyper: Hyper{Rate: 0.05, Batch: 24, Annealed: true, KeepLast: keepLast, PatienceShare: 0.2}, MaxEpochs: 5000}
		session, err := NewSession(spec, training, validation, true, &state)
		if err != nil {
			t.Fatal(err)
		}
		for !state.Finished() {
			mustEpoch(t, session)
		}
		return state
	}
	best, last := run(false), run(true)
	if best.Epoch != best.BestEpoch+1000 || last.Epoch != last.BestEpoch+1000 {
		t.Errorf("a fifth of the epochs is 1000, but training went from %d to %d, and from %d to %d", best.BestEpoch, best.Epoch, last.BestEpoch, last.Epoch)
	}
	if last.BestLPPD <= last.StartLPPD && last.BestEpoch != best.BestEpoch {
		t.Errorf("epoch %d was kept with %.2f, and the untrained network has %.2f", last.BestEpoch, last.BestLPPD, last.StartLPPD)
	}
	training = sine(1, 60)
	if best, last = run(false), run(true); last.BestEpoch <= best.BestEpoch || last.BestLPPD <= last.StartLPPD {
		t.Errorf("on more rows, the best epoch is %d and the last one kept is %d, with %.2f", best.BestEpoch, last.BestEpoch, last.BestLPPD)
	}
}

func mustEpoch(t *testing.T, session *Session) {
	t.Helper()
	if err := session.Epoch(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// lateCancel lets the updates run, and reports its cancellation only after them.
type lateCancel struct{ context.Context }

func (lateCancel) Err() error { return context.Canceled }

func TestACancelledEpochLeavesNoTrace(t *testing.T) {
	early, cancel := context.WithCancel(t.Context())
	cancel()
	var states [2]State
	for i, interruptions := range [][]context.Context{nil, {early, lateCancel{t.Context()}}} {
		states[i] = State{Hyper: Hyper{Rate: 0.03, Batch: 48, Dropout: 0.05}, MaxEpochs: 2}
		session, err := NewSession(spec, sine(1, 240), sine(2, 100), true, &states[i])
		if err != nil {
			t.Fatal(err)
		}
		mustEpoch(t, session)
		for _, ctx := range interruptions {
			if session.Epoch(ctx) == nil {
				t.Error("a cancelled epoch gave no error")
			}
		}
		mustEpoch(t, session)
		session.Sync()
	}
	if states[1].Epoch != 2 || !slices.Equal(states[0].Optimizer, states[1].Optimizer) {
		t.Errorf("after %d epochs the optimiser differs from an unbroken run's", states[1].Epoch)
	}
}
