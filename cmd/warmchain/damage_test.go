package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/fit/executor"
	"github.com/warmchain/warmchain/internal/fit/pipeline"
	"github.com/warmchain/warmchain/internal/fit/record"
)

// fullDisk takes half of a write.
type fullDisk struct{ io.Writer }

func (d fullDisk) Write(data []byte) (int, error) {
	n, _ := d.Writer.Write(data[:len(data)/2])
	return n, syscall.ENOSPC
}

// fitOnFillingDisk repeats a run with a save at every step, on a disk that has room for some files.
func fitOnFillingDisk(t *testing.T, like *record.Run, folder string, room int) error {
	problem, err := like.Problem()
	check(t, err)
	run, err := record.Create(folder, true, like.Manifest, problem.Rows, func(path string, write func(io.Writer) error) error {
		return atomicfile.Write(path, func(w io.Writer) error {
			if room--; room < 0 {
				w = fullDisk{w}
			}
			return write(w)
		})
	})
	if err != nil {
		return err
	}
	defer run.Close()
	tasks := pipeline.New(run)
	tasks.SaveEvery = 0
	return executor.Local(t.Context(), tasks.Stages(), 1)
}

func TestAFailureOfAnyWriteLeavesTheRunResumable(t *testing.T) {
	job := newSmallJob(t, "--epochs", "3", "--warmup", "8", "--draws", "8", "--thin", "1", "--sampler", "mclmc")
	unbroken := job.fit(t)
	like, err := record.Open(unbroken)
	check(t, err)
	writes := 0
	for ; ; writes++ {
		folder := filepath.Join(t.TempDir(), "run")
		err := fitOnFillingDisk(t, like, folder, writes)
		if err == nil {
			break
		}
		if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "cannot save "+folder) {
			t.Fatalf("write %d: got %v, want the file and the cause", writes, err)
		}
		if writes < 2 { // the rows and the manifest, before which no work is done
			refuse(t, []string{"resume", folder}, "start it again")
			succeed(t, job.args(folder)...)
		} else if got := succeed(t, "resume", folder); strings.Contains(got.stderr, "damaged") {
			t.Errorf("write %d left part of a file:\n%s", writes, got.stderr)
		}
		job.wantSamePredictions(t, folder, unbroken)
	}
	if files := len(runFiles(t, unbroken)); writes <= files {
		t.Errorf("%d writes cannot cover %d files and their checkpoints", writes, files)
	}
	t.Logf("each of %d writes failed once", writes)
}

// altered copies a run and changes one file of the copy.
func altered(t *testing.T, folder, name string, change func([]byte) []byte) string {
	t.Helper()
	copied := copyRun(t, folder)
	data, err := os.ReadFile(filepath.Join(copied, name))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(copied, name), change(data), 0o666))
	return copied
}

func TestDamageToAnyFileIsNoticedAndRepairedOrRefused(t *testing.T) {
	job, rng := newSmallJob(t), random.New(3, "damage")
	unbroken, other := job.fit(t), job.fit(t, "--seed", "1")
	for _, name := range runFiles(t, unbroken) {
		changes := []func([]byte) []byte{
			func(data []byte) []byte { data[rng.IntN(len(data))] ^= 1 << rng.IntN(8); return data },
			func(data []byte) []byte { return data[:rng.IntN(len(data))] },
			func([]byte) []byte { return nil },
		}
		if name != "manifest.wc" {
			foreign, err := os.ReadFile(filepath.Join(other, name))
			check(t, err)
			changes = append(changes, func([]byte) []byte { return foreign })
		}
		for _, change := range changes {
			folder := altered(t, unbroken, name, change)
			complaint := filepath.Join(folder, name) + " is damaged"
			if irreplaceable(name) {
				refuse(t, []string{"resume", folder}, complaint)
				continue
			}
			if status := statusOf(t, folder); !status.Partial || !strings.Contains(strings.Join(status.Warnings, "\n"), complaint) {
				t.Errorf("status overlooks the damage to %s: %+v", name, status)
			}
			if got := execute(t, "", "predict", folder, job.data); got.status != exitDone {
				wantPhrases(t, got.stderr, complaint, "resume")
			} else {
				job.wantSamePredictions(t, folder, unbroken)
			}
			wantPhrases(t, succeed(t, "resume", folder).stderr, complaint)
			job.wantSamePredictions(t, folder, unbroken)
			if status := statusOf(t, folder); status.Partial || len(status.Warnings) > 0 {
				t.Errorf("resume did not repair %s: %+v", name, status)
			}
		}
	}
}

func TestADamagedCheckpointOrExtensionGivesNoWrongModel(t *testing.T) {
	job, cutShort := newSmallJob(t), func(data []byte) []byte { return data[:len(data)-1] }
	longer := job.fit(t, "--draws", "20")
	stopped := unstarted(t, longer)
	new(work).runUntil(t, stopped, moment{Stage: pipeline.StageSampling, Position: 0.5})
	folder := altered(t, stopped, "tasks/chain-000.checkpoint.wc", cutShort)
	wantPhrases(t, succeed(t, "resume", folder).stderr, "chain-000.checkpoint.wc is damaged")
	job.wantSamePredictions(t, folder, longer)

	extended := job.fit(t)
	succeed(t, "resume", extended, "--draws", "20")
	folder = altered(t, extended, "tasks/extension.wc", cutShort)
	refuse(t, []string{"resume", folder}, "extension.wc is damaged", "--draws")
	wantPhrases(t, succeed(t, "resume", folder, "--draws", "15").stderr, "already set to 20")
	job.wantSamePredictions(t, folder, longer)
}

func TestAFileFromANewerVersionIsRefusedByNameAndKept(t *testing.T) {
	unbroken := newSmallJob(t).fit(t)
	for _, name := range runFiles(t, unbroken) {
		var newer []byte
		folder := altered(t, unbroken, name, func(data []byte) []byte {
			body := bytes.Replace(data[:len(data)-sha256.Size], []byte(`"version":3`), []byte(`"version":9`), 1)
			checksum := sha256.Sum256(body)
			newer = append(body, checksum[:]...)
			return newer
		})
		path := filepath.Join(folder, name)
		for _, command := range []string{"status", "resume"} {
			refuse(t, []string{command, folder}, path+" was written by a newer warmchain", "upgrade")
		}
		if now, _ := os.ReadFile(path); !bytes.Equal(now, newer) {
			t.Errorf("%s was written over", name)
		}
	}
}
