package executor

import (
	"cmp"
	"maps"
	"slices"
)

// round follows the jobs of one submission, and remembers their ends for longer than Slurm does.
type round struct {
	arrays map[string]bool
	ends   map[string]Job
	told   map[[2]string]bool
}

func newRound() *round { return &round{map[string]bool{}, map[string]Job{}, map[[2]string]bool{}} }

// usualReasons to wait need no word to the user.
var usualReasons = []string{"None", "Dependency", "Priority", "Resources", "BeginTime", "DependencyNeverSatisfied"}

// observe takes in the queue, and returns the jobs that are live.
func (r *round) observe(jobs []Job, note func(string, ...any)) (live []Job) {
	for _, job := range jobs {
		if !job.ended() {
			live, r.arrays[job.Array] = append(live, job), true
			delete(r.ends, job.ID) // it was requeued
		} else if r.arrays[job.Array] {
			r.ends[job.ID] = job
		}
		if news := [2]string{job.Stage, job.Reason}; job.State == "PENDING" && !slices.Contains(usualReasons, job.Reason) && !r.told[news] {
			r.told[news] = true
			note("%s: Slurm keeps job %s waiting: %s", job.Stage, job.ID, job.Reason)
		}
	}
	return live
}

// deadlocked reports that the live jobs all wait for each other, and some for what can never happen.
// Slurm keeps such jobs for ever where a site overrides --kill-on-invalid-dep.
func deadlocked(live []Job) bool {
	return slices.ContainsFunc(live, Job.dropped) && !slices.ContainsFunc(live, func(job Job) bool {
		return job.State != "PENDING" || !job.dropped() && job.Reason != "Dependency"
	})
}

// broken lists the jobs that did not complete in a stage, which must be the first that the folder has as
// unfinished. Slurm cancels those of later stages because of it, and may have forgotten its jobs by now.
func (r *round) broken(stage string) []Job {
	jobs := slices.SortedFunc(maps.Values(r.ends), func(a, b Job) int { return cmp.Compare(a.ID, b.ID) })
	return slices.DeleteFunc(jobs, func(job Job) bool { return job.Stage != stage || job.State == "COMPLETED" || job.dropped() })
}
