package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/bench/quality/suite"
)

// program runs the command as a user would, in a scratch folder, and adds up its processor time.
type program struct {
	folder string
	// flags are given to every fit.
	flags   []string
	seconds float64
}

func (p *program) path(name string) string { return filepath.Join(p.folder, name) }

func (p *program) output(args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.Command(*binary, args...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &complaint)
	}
	p.seconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	return out, nil
}

func (p *program) decode(into any, args ...string) error {
	out, err := p.output(append(args, "--json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, into)
}

// arguments are those of a fit or a cv, which replaces the last one. A budget stands in for an effort.
func (p *program) arguments(command string, t suite.Table, flags []string) []string {
	common := without(p.flags, flags...)
	if slices.Contains(flags, "--budget") {
		common = without(common, "--effort")
	}
	return slices.Concat([]string{command, t.Train, "--target", t.Target, "--out", p.path(command), "--force", "--quiet"}, common, flags)
}

func (p *program) fit(t suite.Table, flags ...string) (result warmchain.Result, err error) {
	err = p.decode(&result, p.arguments("fit", t, flags)...)
	return result, err
}

// without leaves out some flags, each with its value.
func without(flags []string, names ...string) (kept []string) {
	dropping := false
	for _, word := range flags {
		if strings.HasPrefix(word, "--") {
			dropping = slices.Contains(names, word)
		}
		if !dropping {
			kept = append(kept, word)
		}
	}
	return kept
}

func firstFinding(result warmchain.Result) string {
	if len(result.Findings) == 0 {
		return ""
	}
	return result.Findings[0]
}
