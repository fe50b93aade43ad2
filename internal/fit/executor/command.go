package executor

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
)

// FindSlurm reports a Slurm command that is needed and not installed.
func FindSlurm() error {
	for _, name := range []string{"sbatch", "squeue", "scancel", "scontrol"} {
		if _, err := exec.LookPath(name); err != nil {
			return fault.Input("{executor} slurm needs %s, which is not on the PATH: run this on a login node of the cluster, or use {executor} local", name)
		}
	}
	return nil
}

// withheld are the variables that Slurm's commands do not get. A user's own filters would hide jobs, an
// array's indices would pick the wrong tasks, sbatch must not wait, and the clusters are given as a flag.
var withheld = regexp.MustCompile(`^(SQUEUE_|SCANCEL_|SLURM_ARRAY_|SBATCH_(ARRAY_INX|WAIT|CLUSTERS)=|SLURM_CLUSTERS=)`)

// outputOf is where tests put a simulated Slurm.
var outputOf = (*exec.Cmd).Output

// call runs a Slurm command, with no shell.
func call(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), withheld.MatchString)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := outputOf(cmd)
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", name, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(output), nil
}
