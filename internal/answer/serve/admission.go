package serve

import (
	"context"
	"math"
	"net/http"

	"golang.org/x/sync/semaphore"

	"github.com/warmchain/warmchain/internal/base/fault"
)

const (
	smallBody     = 1 << 20  // the largest body of the small lane
	smallLane     = 32 << 20 // its bodies in all
	leastCharge   = 8 << 10  // for a request, however short
	freeAnswer    = 64 << 10 // an answer up to this size is part of that charge
	answerRatio   = 16       // an answer may be this many times the largest body, or the default one
	largeThreads  = 4        // for each large body that is worked on
	retryInterval = "5"      // seconds
)

var errBusy = refuse(http.StatusServiceUnavailable, "the server has all the work that it can hold: try again in a few seconds")

// admission bounds the memory and the work in flight. Small and large bodies have a lane each,
// so that a flood of large ones neither refuses nor delays the small.
type admission struct {
	small, large           lane
	answers                *semaphore.Weighted // bytes, until the client has taken them
	bodyLimit, answerLimit int64
}

type lane struct {
	bodies *semaphore.Weighted // bytes that are being read, wait, or are worked on
	turns  *semaphore.Weighted // requests that are worked on, whose decoded rows take many times their bytes
}

func newAdmission(options Options) *admission {
	// One request keeps every thread busy. More at once would only make them all late together.
	largeTurns := int64(max(options.Threads/largeThreads, 1))
	limit := max(options.MaxBodyBytes, DefaultMaxBodyBytes)
	return &admission{
		small:     lane{semaphore.NewWeighted(smallLane), semaphore.NewWeighted(2 * int64(options.Threads))},
		large:     lane{semaphore.NewWeighted(times(largeTurns+1, limit)), semaphore.NewWeighted(largeTurns)},
		answers:   semaphore.NewWeighted(times((largeTurns+1)*answerRatio, limit)),
		bodyLimit: options.MaxBodyBytes, answerLimit: times(answerRatio, limit),
	}
}

// times does not overflow, since a user may set no limit by giving a vast one.
func times(factor, size int64) int64 { return factor * min(size, math.MaxInt64/factor) }

// ticket is what one request holds, until its answer is written.
type ticket struct {
	*admission
	lane         lane
	body, answer share
}

// holdBody makes room for a body of the given size, or for that much of one whose length is not known.
func (t *ticket) holdBody(size int64, whole bool) error {
	if size > t.bodyLimit {
		return refuse(http.StatusRequestEntityTooLarge,
			"the body is over %d bytes: send fewer rows at a time, or raise the server's %s", t.bodyLimit, fault.Option("max-body-bytes"))
	}
	if t.lane = t.small; size > smallBody {
		// Bodies that took their room bit by bit could all be refused halfway.
		if t.lane = t.large; !whole {
			size = t.bodyLimit
		}
	}
	return t.body.grow(t.lane.bodies, max(size, leastCharge))
}

// checkAnswer refuses an answer that is too large, as even a short request can make it.
func (a *admission) checkAnswer(size int64) error {
	if size > a.answerLimit {
		return refuse(http.StatusRequestEntityTooLarge, "the answer would be over %d bytes: ask for fewer rows, quantiles or samples", a.answerLimit)
	}
	return nil
}

// holdAnswer makes room for an answer.
func (t *ticket) holdAnswer(size int) error {
	if err := t.checkAnswer(int64(size)); err != nil {
		return err
	}
	return t.answer.grow(t.answers, int64(size-freeAnswer))
}

// inTurn waits until the request may be worked on.
func (t *ticket) inTurn(ctx context.Context, work func() ([]byte, error)) ([]byte, error) {
	if err := t.lane.turns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.lane.turns.Release(1)
	return work()
}

func (t *ticket) release() {
	t.body.release()
	t.answer.release()
}

// share is a part of a budget of bytes.
type share struct {
	budget *semaphore.Weighted
	size   int64
}

// grow never waits. It gives up a share of any other budget.
func (s *share) grow(budget *semaphore.Weighted, size int64) error {
	if s.budget != budget {
		s.release()
		s.budget = budget
	}
	if size > s.size {
		if !budget.TryAcquire(size - s.size) {
			return errBusy
		}
		s.size = size
	}
	return nil
}

func (s *share) release() {
	if s.size > 0 {
		s.budget.Release(s.size)
		s.size = 0
	}
}
