package mlp

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// patienceFor is how long a member polls before it sleeps, given the operations in one task. Waking
// a thread is slow, so polling bridges the wait for another member's last task and the gap between
// two gradients. The limit keeps it from starving other work on a busy machine.
func patienceFor(flops float64) time.Duration {
	const (
		gap, limit = 100 * time.Microsecond, 2 * time.Millisecond
		slowFLOPS  = 40e9
	)
	return min(gap+time.Duration(flops/slowFLOPS*float64(time.Second)), limit)
}

// A team shares numbered tasks between the calling goroutine and some helpers. Members claim
// tasks one at a time, so a helper that gets no processor delays nothing that it has not begun.
type team struct {
	task       func(member, index int)
	helpers    int
	patience   time.Duration
	count      int          // tasks in the current run
	unclaimed  atomic.Int64 // zero or less when none is left
	unfinished atomic.Int64
	wake       chan struct{}
	finished   chan struct{} // receives one value for each run
	close      func()
}

func newTeam(members int, patience time.Duration, task func(member, index int)) *team {
	t := &team{
		task: task, helpers: members - 1, patience: patience,
		wake: make(chan struct{}, members-1), finished: make(chan struct{}, 1),
	}
	var running sync.WaitGroup
	for member := 1; member < members; member++ {
		running.Go(func() { t.help(member) })
	}
	t.close = sync.OnceFunc(func() {
		t.helpers = 0
		close(t.wake)
		running.Wait()
	})
	return t
}

// run calls the task for each index below count, which is positive, and waits for them all.
func (t *team) run(count int) {
	if t.helpers == 0 {
		for index := range count {
			t.task(0, index)
		}
		return
	}
	t.count = count
	t.unfinished.Store(int64(count))
	t.unclaimed.Store(int64(count))
	for range t.helpers - len(t.wake) {
		t.wake <- struct{}{}
	}
	t.work(0)
	t.poll(func() bool { return len(t.finished) > 0 })
	<-t.finished
}

func (t *team) help(member int) {
	for range t.wake {
		for t.poll(func() bool { return t.unclaimed.Load() > 0 }) {
			t.work(member)
		}
	}
}

func (t *team) work(member int) {
	for {
		left := t.unclaimed.Add(-1)
		if left < 0 {
			return
		}
		t.task(member, t.count-1-int(left))
		if t.unfinished.Add(-1) == 0 {
			t.finished <- struct{}{}
		}
	}
}

// poll reports whether ready became true within the team's patience.
func (t *team) poll(ready func() bool) bool {
	for start := time.Now(); time.Since(start) < t.patience; runtime.Gosched() {
		for range 1000 {
			if ready() {
				return true
			}
		}
	}
	return ready()
}
