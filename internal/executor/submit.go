package executor

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/warmchain/warmchain/internal/atomicfile"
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

// submit queues the pending tasks of each stage behind those of the stage before.
// It returns the arrays that Slurm took, also when it refused a later one.
func (s *Slurm) submit(ctx context.Context, stages []Stage, pending [][]int) (submitted []string, err error) {
	config, err := call(ctx, "scontrol", "show", "config")
	if err != nil {
		return nil, err
	}
	size := arraySize(config)
	if err := s.writeScript(); err != nil {
		return nil, err
	}
	var after []string
	for i, stage := range stages {
		earlier := len(submitted)
		for _, tasks := range windows(pending[i], max(size, 1)) {
			array, err := s.sbatch(ctx, stage.Name, tasks, size > 0, after)
			if err != nil {
				return submitted, err
			}
			submitted = append(submitted, array)
		}
		if len(submitted) > earlier {
			after = submitted[earlier:]
			s.Note("%s: %d tasks queued as Slurm job %s", stage.Name, len(pending[i]), strings.Join(after, ", "))
		}
	}
	return submitted, nil
}

func (s *Slurm) writeScript() error {
	if err := os.MkdirAll(filepath.Join(s.Folder, logsName), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(s.script(), func(w io.Writer) error {
		_, err := io.WriteString(w, script)
		return err
	})
}

func (s *Slurm) sbatch(ctx context.Context, stage string, tasks []int, asArray bool, after []string) (id string, err error) {
	args := append(s.Request.flags(), "--parsable", "--requeue", "--job-name="+s.name(), "--comment="+stage, "--output=/dev/null", "--chdir="+s.Folder)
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
	return match[1], nil
}

func (s *Slurm) logPrefix(stage string) string { return filepath.Join(s.Folder, logsName, stage+"-") }

var (
	// Sites wrap sbatch in scripts that print other lines too.
	submittedID = regexp.MustCompile(`(?m)^(\d+)(;.*)?$`)
	arrayLimits = regexp.MustCompile(`\b(?:MaxArraySize *= *|max_array_tasks=)(\d+)`)
)

// arraySize reads the largest array from Slurm's configuration. Zero means that there are no arrays.
func arraySize(config string) int {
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

// windows splits rising tasks into groups that each span less than size: MaxArraySize bounds an
// array's indices, and not only their number.
func windows(tasks []int, size int) (groups [][]int) {
	for len(tasks) > 0 {
		end, _ := slices.BinarySearch(tasks, tasks[0]+size)
		groups, tasks = append(groups, tasks[:end]), tasks[end:]
	}
	return groups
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
