package executor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// fakeSlurm answers Slurm's commands as their manuals say, on a simulated clock.
type fakeSlurm struct {
	minJobAge, taskTime time.Duration
	maxSubmitJobs       int
	keepsInvalid        bool           // as where a site's plugin overrides --kill-on-invalid-dep
	failures            map[string]int // how often a task, as "train 1", is still to fail

	t      *testing.T
	folder string
	clock  time.Time
	jobs   []*fakeJob
	arrays int
	runs   map[string]int
	done   map[string]bool
	calls  map[string][]map[string]string // the flags of each call, by command
	notes  []string
}

type fakeJob struct {
	Job
	name, cluster, task, log string
	after                    []string
	since                    time.Time
}

var fakeTasks = map[string]int{"train": 12, "sample": 3, "model": 1}

// simulate runs a test in which minutes take no time.
func simulate(t *testing.T, f fakeSlurm, test func(*testing.T, *fakeSlurm)) {
	if runtime.GOOS == "windows" {
		t.Skip("Slurm does not run on Windows")
	}
	programs := t.TempDir()
	for _, name := range []string{"sbatch", "squeue", "scancel", "scontrol"} {
		if err := os.WriteFile(filepath.Join(programs, name), nil, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", programs)
	for _, name := range []string{"SBATCH_CLUSTERS", "SLURM_CLUSTERS"} {
		t.Setenv(name, "")
	}
	outputOf = f.answer
	t.Cleanup(func() { outputOf = (*exec.Cmd).Output })
	synctest.Test(t, func(t *testing.T) {
		f.t, f.folder, f.clock = t, t.TempDir(), time.Now()
		f.runs, f.done, f.calls = map[string]int{}, map[string]bool{}, map[string][]map[string]string{}
		test(t, &f)
	})
}

// run is one waiting command, which gives up after a day.
func (f *fakeSlurm) run(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, 24*time.Hour)
	defer stop()
	var stages []Stage
	for _, name := range []string{"train", "sample", "model"} {
		stages = append(stages, Stage{Name: name, Tasks: fakeTasks[name], Done: func(task int) (bool, error) {
			f.catchUp()
			return f.done[fmt.Sprint(name, " ", task)], nil
		}})
	}
	slurm := Slurm{
		Queue: Queue{f.folder}, Request: Request{Threads: 1}, Worker: []string{"worker"},
		Poll: func() (float64, error) { f.catchUp(); return float64(len(f.done)), nil },
		Note: func(format string, args ...any) { f.notes = append(f.notes, fmt.Sprintf(format, args...)) },
	}
	return slurm.Run(ctx, stages)
}

func (f *fakeSlurm) live() int {
	f.catchUp()
	return len(slices.DeleteFunc(slices.Clone(f.jobs), (*fakeJob).over))
}

func (j *fakeJob) over() bool { return j.State != "PENDING" && j.State != "RUNNING" }

func (f *fakeSlurm) set(job *fakeJob, state, reason string) {
	job.State, job.Reason, job.since = state, reason, f.clock
}

func (f *fakeSlurm) catchUp() {
	for ; f.clock.Before(time.Now()); f.clock = f.clock.Add(time.Second) {
		for _, job := range f.jobs {
			f.step(job)
		}
		f.jobs = slices.DeleteFunc(f.jobs, func(job *fakeJob) bool { return job.over() && f.clock.Sub(job.since) >= f.minJobAge })
	}
}

func (f *fakeSlurm) step(job *fakeJob) {
	awaits := func(is func(*fakeJob) bool) bool {
		return slices.ContainsFunc(f.jobs, func(other *fakeJob) bool { return slices.Contains(job.after, other.Array) && is(other) })
	}
	switch {
	case job.over(), job.Reason == "DependencyNeverSatisfied":
	case job.State == "RUNNING" && f.clock.Sub(job.since) < f.taskTime:
	case job.State == "RUNNING" && f.failures[job.task] > 0:
		f.failures[job.task]--
		f.set(job, "FAILED", "NonZeroExitCode")
		_ = os.WriteFile(job.log, []byte("the node is broken"), 0o666)
	case job.State == "RUNNING":
		f.done[job.task] = true
		f.set(job, "COMPLETED", "None")
	case awaits(func(other *fakeJob) bool { return other.over() && other.State != "COMPLETED" }):
		if f.set(job, "CANCELLED", "DependencyNeverSatisfied"); f.keepsInvalid {
			job.State = "PENDING"
		}
	case !awaits(func(other *fakeJob) bool { return !other.over() }):
		f.runs[job.task]++
		f.set(job, "RUNNING", "None")
	}
}

func (f *fakeSlurm) answer(cmd *exec.Cmd) ([]byte, error) {
	f.catchUp()
	command, flags, operands := cmd.Args[0], map[string]string{}, []string{}
	for _, variable := range cmd.Env {
		if name, value, _ := strings.Cut(variable, "="); value != "" && (name == "SLURM_CLUSTERS" || name == "SBATCH_CLUSTERS" && command == "sbatch") {
			flags["--clusters"] = value
		}
	}
	for _, arg := range cmd.Args[1:] {
		if name, value, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "--") {
			flags[name] = value
		} else {
			operands = append(operands, arg)
		}
	}
	f.calls[command] = append(f.calls[command], flags)
	clusters := strings.Split(flags["--clusters"], ",")
	var output, complaint string
	switch {
	case command == "sbatch":
		output, complaint = f.sbatch(flags, operands, clusters[f.arrays%len(clusters)])
	case command == "scontrol" && len(clusters) > 1:
		complaint = "Only one cluster can be used at a time with scontrol"
	case command == "scontrol":
		output = "MaxArraySize = 1001\n"
	}
	for _, job := range f.jobs {
		switch name, named := flags["--name"]; {
		case named && name != job.name, !slices.Contains(clusters, job.cluster), job.over() && flags["--states"] != "all":
		case command == "squeue":
			output += strings.Join([]string{job.ID, job.Array, job.State, job.Reason, job.Stage}, "|") + "\n"
		case command == "scancel":
			f.set(job, "CANCELLED", "None")
		}
	}
	if complaint != "" {
		fmt.Fprintln(cmd.Stderr, command+": error: "+complaint)
		return nil, errors.New("exit status 1")
	}
	return []byte(output), nil
}

func (f *fakeSlurm) sbatch(flags map[string]string, operands []string, cluster string) (output, complaint string) {
	var indices []int
	for part := range strings.SplitSeq(flags["--array"], ",") {
		var from, to int
		_, _ = fmt.Sscanf(part, "%d-%d", &from, &to)
		for index := from; index <= max(from, to); index++ {
			indices = append(indices, index)
		}
	}
	if f.maxSubmitJobs != 0 && f.live()+len(indices) > f.maxSubmitJobs {
		return "", "AssocMaxSubmitJobLimit\nsbatch: error: Batch job submission failed: " +
			"Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
	}
	after := strings.Split(flags["--dependency"], ":")[1:]
	for _, array := range after {
		if !slices.ContainsFunc(f.jobs, func(job *fakeJob) bool { return job.Array == array && job.cluster == cluster }) {
			return "", "Batch job submission failed: Job dependency problem"
		}
	}
	f.arrays++
	array, stage := strconv.Itoa(f.arrays), flags["--comment"]
	first, _ := strconv.Atoi(operands[2])
	for _, index := range indices {
		id := fmt.Sprint(array, "_", index)
		f.jobs = append(f.jobs, &fakeJob{
			Job:  Job{id, array, "PENDING", "Dependency", stage},
			name: flags["--job-name"], cluster: cluster, task: fmt.Sprint(stage, " ", first+index), log: operands[1] + id + ".log", after: after,
		})
	}
	return strings.TrimSuffix(array+";"+cluster, ";") + "\n", ""
}

// wantFinished checks that a command ends well, and that each task ran once, but for the given repeats.
func (f *fakeSlurm) wantFinished(repeats int) {
	f.t.Helper()
	if err := f.run(f.t.Context()); err != nil {
		f.t.Fatalf("%v, after %q", err, f.notes)
	}
	runs, tasks := 0, 0
	for _, n := range f.runs {
		runs += n
	}
	for _, n := range fakeTasks {
		tasks += n
	}
	if len(f.done) != tasks || runs != tasks+repeats || f.live() > 0 {
		f.t.Errorf("%d tasks are done in %d runs, and %d jobs are left, after %q", len(f.done), runs, f.live(), f.notes)
	}
}

type answerer = func(*exec.Cmd) ([]byte, error)

// after makes something happen just before the first command that follows a wait.
func (f *fakeSlurm) after(wait time.Duration, event func()) answerer {
	due, happened := time.Now().Add(wait), false
	return func(cmd *exec.Cmd) ([]byte, error) {
		if f.catchUp(); !happened && !time.Now().Before(due) {
			happened = true
			event()
		}
		return f.answer(cmd)
	}
}

// purging forgets the ended jobs of a stage before any command sees them, and gives their dependants a reason.
func (f *fakeSlurm) purging(stage, reason string) answerer {
	return func(cmd *exec.Cmd) ([]byte, error) {
		f.catchUp()
		f.jobs = slices.DeleteFunc(f.jobs, func(job *fakeJob) bool { return job.Stage == stage && job.over() })
		for _, job := range f.jobs {
			if job.State == "CANCELLED" {
				job.Reason = reason
			}
		}
		return f.answer(cmd)
	}
}
