package executor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// script never changes: paths reach it as arguments, which no shell reads as code.
// It opens its own log, since Slurm would read a % or a \ in the folder's path as part of a pattern.
const script = `#!/bin/sh
# Arguments: the start of the log's path, the first task of this array, and the command that runs a task.
log=$1 first=$2
shift 2
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
exec "$@" "$((first + ${SLURM_ARRAY_TASK_ID:-0}))" >>"$log$job.log" 2>&1
`

const logsName = "logs"

// Request is what each task asks of Slurm. An empty value leaves the choice to the cluster.
type Request struct {
	Partition string `json:"partition"`
	Account   string `json:"account"`
	TimeLimit string `json:"time_limit"`
	Memory    string `json:"memory"`
	Threads   int    `json:"threads"`
}

func (r Request) flags() []string {
	if limit, err := time.ParseDuration(r.TimeLimit); err == nil && limit > 0 {
		r.TimeLimit = fmt.Sprintf("%.0f", math.Ceil(limit.Minutes()))
	}
	flags := []string{"--partition=" + r.Partition, "--account=" + r.Account, "--time=" + r.TimeLimit, "--mem=" + r.Memory}
	flags = slices.DeleteFunc(flags, func(flag string) bool { return strings.HasSuffix(flag, "=") })
	return append(flags, "--nodes=1", "--ntasks=1", "--cpus-per-task="+strconv.Itoa(r.Threads))
}

// submit queues as many pending tasks as Slurm takes, and returns those also when it refused the rest.
func (s *Slurm) submit(ctx context.Context, into *round, pending []batch) (queued []batch, err error) {
	if err := s.prepare(); err != nil {
		return nil, err
	}
	size, err := s.arraySize(ctx)
	if err != nil {
		return nil, err
	}
	for told := false; ; told = true {
		if queued, err = s.submitStages(ctx, into, pending, size); len(queued) > 0 || !s.crowdedOut(ctx, err) {
			return queued, err
		}
		if !told {
			s.Note("waiting for some of your other jobs to end, since %v", err)
		}
		if err := sleep(ctx, longestQueuePause); err != nil {
			return nil, err
		}
	}
}

// crowdedOut reports a refusal that the end of the user's other jobs may lift.
func (s *Slurm) crowdedOut(ctx context.Context, refusal error) bool {
	if refusal == nil || !submitLimit.MatchString(refusal.Error()) {
		return false
	}
	others, _ := squeue(ctx, s.scope().flags()...)
	return len(others) > 0
}

// submitStages queues each stage behind the one before. Every task of an array counts against MaxSubmitJobs,
// which only the accounting database can tell in advance, so a refused array is halved until it fits.
func (s *Slurm) submitStages(ctx context.Context, into *round, pending []batch, size int) (queued []batch, err error) {
	var after []string
	most, total := cmp.Or(s.room, math.MaxInt), 0
	for _, stage := range pending {
		var arrays []string
		taken := 0
		for taken < len(stage.tasks) && err == nil {
			tasks := window(stage.tasks[taken:], max(size, 1), most)
			var array string
			switch array, err = s.sbatch(ctx, stage.Name, tasks, size > 0, after); {
			case err == nil:
				arrays, into.arrays[array] = append(arrays, array), true
				taken, total = taken+len(tasks), total+len(tasks)
			case !policyLimit.MatchString(err.Error()):
			case len(tasks) > 1:
				most, err = len(tasks)/2, nil
			default:
				s.room = total
			}
		}
		if taken > 0 {
			queued, after = append(queued, batch{stage.Stage, stage.tasks[:taken]}), arrays
			s.Note("%s: %d tasks queued as Slurm job %s", stage.Name, taken, strings.Join(arrays, ", "))
		}
		if err != nil {
			break
		}
	}
	return queued, err
}

// prepare writes what the jobs need, and what finds them again, before there are any.
func (s *Slurm) prepare() error {
	if err := os.MkdirAll(filepath.Join(s.Folder, logsName), 0o777); err != nil {
		return err
	}
	if err := s.setScope(newScope()); err != nil {
		return err
	}
	return writeFile(s.script(), []byte(script))
}

func (s *Slurm) sbatch(ctx context.Context, stage string, tasks []int, asArray bool, after []string) (id string, err error) {
	args := append(s.Request.flags(), "--parsable", "--requeue", "--job-name="+s.name(), "--comment="+stage, "--output=/dev/null", "--chdir="+s.Folder)
	scope := s.scope()
	if scope.Clusters != "" {
		args = append(args, "--clusters="+scope.Clusters)
	}
	if asArray {
		args = append(args, "--array="+indexRanges(tasks))
	}
	if len(after) > 0 {
		args = append(args, "--dependency=afterok:"+strings.Join(after, ":"), "--kill-on-invalid-dep=yes")
	}
	output, err := call(ctx, "sbatch", slices.Concat(args, []string{s.script(), s.logPrefix(stage), strconv.Itoa(tasks[0])}, s.Worker, []string{stage})...)
	if err != nil {
		return "", err
	}
	match := submittedID.FindStringSubmatch(output)
	if match == nil {
		return "", fmt.Errorf("sbatch gave no job number: %q", output)
	}
	// Of several clusters, sbatch picks one. The rest must follow, since a job depends only on its own cluster's.
	if cluster := match[2]; cluster != "" && cluster != scope.Clusters {
		scope.Clusters = cluster
		err = s.setScope(scope)
	}
	return match[1], err
}

func (s *Slurm) logPrefix(stage string) string { return filepath.Join(s.Folder, logsName, stage+"-") }

var (
	// Sites wrap sbatch in scripts that print other lines too.
	submittedID = regexp.MustCompile(`(?m)^(\d+)(?:;(\S*))?$`)
	// As in AssocMaxSubmitJobLimit and QOSGrpSubmitJobsLimit.
	submitLimit = regexp.MustCompile(`(Max|Grp)SubmitJob`)
	// Without such a name, Slurm has one sentence for this limit and for those on size and time.
	policyLimit = regexp.MustCompile(submitLimit.String() + `|job submit limit`)
	arrayLimits = regexp.MustCompile(`\b(?:MaxArraySize *= *|max_array_tasks=)(\d+)`)
)

// arraySize reads the largest array that every cluster in question takes. Zero means that there are no arrays.
func (s *Slurm) arraySize(ctx context.Context) (int, error) {
	var limits []int
	for cluster := range strings.SplitSeq(s.scope().Clusters, ",") {
		args := []string{"show", "config"}
		if cluster != "" && cluster != "all" { // scontrol asks one cluster at a time
			args = slices.Insert(args, 0, "--clusters="+cluster)
		}
		config, err := call(ctx, "scontrol", args...)
		if err != nil {
			return 0, err
		}
		limits = append(limits, arrayLimit(config))
	}
	return slices.Min(limits), nil
}

func arrayLimit(config string) int {
	const slurmDefault = 1001
	var limits []int
	for _, match := range arrayLimits.FindAllStringSubmatch(config, -1) {
		limit, _ := strconv.Atoi(match[1])
		limits = append(limits, limit)
	}
	if limits == nil {
		return slurmDefault
	}
	return slices.Min(limits)
}

// window is the first of some rising tasks, up to most of them, that span less than size:
// MaxArraySize bounds an array's indices, and not only their number.
func window(tasks []int, size, most int) []int {
	end, _ := slices.BinarySearch(tasks, tasks[0]+size)
	return tasks[:min(end, most)]
}

// indexRanges lists rising tasks, counted from the first, as in "0-2,5".
func indexRanges(tasks []int) string {
	var ranges []string
	for from, to := 0, 0; from < len(tasks); from = to + 1 {
		for to = from; to+1 < len(tasks) && tasks[to+1] == tasks[to]+1; {
			to++
		}
		text := strconv.Itoa(tasks[from] - tasks[0])
		if to > from {
			text += "-" + strconv.Itoa(tasks[to]-tasks[0])
		}
		ranges = append(ranges, text)
	}
	return strings.Join(ranges, ",")
}
