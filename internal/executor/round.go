package executor

import (
	"cmp"
	"maps"
	"slices"
)

// round follows the jobs of one submission, and remembers their ends for longer than Slurm does.
type round struct {
	order map[string]int // of the arrays, as submitted
	ends  map[string]Job
	told  map[[2]string]bool
}

func newRound(arrays []string) *round {
	r := &round{map[string]int{}, map[string]Job{}, map[[2]string]bool{}}
	for _, array := range arrays {
		r.adopt(array)
	}
	return r
}

func (r *round) adopt(array string) {
	if _, known := r.order[array]; !known {
		r.order[array] = len(r.order)
	}
}

// usualReasons to wait need no word to the user.
var usualReasons = []string{"None", "Dependency", "Priority", "Resources", "BeginTime"}

// observe takes in the queue, and reports whether any job is live.
func (r *round) observe(jobs []Job, note func(string, ...any)) (live bool) {
	for _, job := range jobs {
		if !job.ended() {
			live = true
			r.adopt(job.Array)
			delete(r.ends, job.ID) // it was requeued
		} else if _, ours := r.order[job.Array]; ours {
			r.ends[job.ID] = job
		}
		if news := [2]string{job.Stage, job.Reason}; job.State == "PENDING" && !slices.Contains(usualReasons, job.Reason) && !r.told[news] {
			r.told[news] = true
			note("%s: Slurm keeps job %s waiting: %s", job.Stage, job.ID, job.Reason)
		}
	}
	return live
}

// broken lists the jobs that did not complete in the first stage that has any.
// Slurm cancels those of later stages only because of them.
func (r *round) broken() []Job {
	jobs := slices.SortedFunc(maps.Values(r.ends), func(a, b Job) int {
		return cmp.Or(cmp.Compare(r.order[a.Array], r.order[b.Array]), cmp.Compare(a.ID, b.ID))
	})
	var broken []Job
	for _, job := range jobs {
		if job.State != "COMPLETED" && (broken == nil || job.Stage == broken[0].Stage) {
			broken = append(broken, job)
		}
	}
	return broken
}
