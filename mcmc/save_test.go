package mcmc

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
)

func saved(t testing.TB, chain *Chain) []byte {
	t.Helper()
	data, err := chain.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func restored(t *testing.T, chain *Chain) *Chain {
	t.Helper()
	twin, err := RestoreChain(chain.system.target, saved(t, chain))
	if err != nil {
		t.Fatalf("iteration %d: %v", chain.Iteration(), err)
	}
	return twin
}

func withChecksum(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

func TestRestoringAfterEveryIterationGivesTheSameBits(t *testing.T) {
	configs := []Config{
		{Sampler: MCLMC, InitialEnergyVariance: 0.5, EnergyVariance: 0.1},
		{Sampler: MCLMC, EnergyVariance: 0.1, LongSteps: true},
		{Sampler: MCLMC, StepSize: 50, DecoherenceLength: 2, Preconditioner: PreconditionVariance},
		{Sampler: HMC, PathLength: 3, TargetAccept: 0.9, MaxDepth: 3},
		{Sampler: Metropolis, Preconditioner: PreconditionVariance},
	}
	for _, sampler := range Samplers() {
		configs = append(configs, Config{Sampler: sampler})
	}
	for _, config := range configs {
		for _, endWarmupAt := range []int{-1, 50, 280} {
			config.Warmup, config.Seed = 300, 5
			target, start := correlatedNormal(7, 0.5), make([]float64, 7)
			straight, resumed := mustChain(t, target, start, config), mustChain(t, target, start, config)
			for i := range 330 {
				if i == endWarmupAt {
					straight.EndWarmup()
					resumed.EndWarmup()
				}
				resumed = restored(t, resumed)
				if want, got := straight.Step(), resumed.Step(); got != want || !bytes.Equal(saved(t, straight), saved(t, resumed)) {
					t.Fatalf("%+v, iteration %d: %+v, want %+v", config, i, got, want)
				}
			}
		}
	}
}

func TestASavedChainStaysSmallDuringALongWarmup(t *testing.T) {
	const dim, warmup = 100, 30_000
	chain := mustChain(t, newDensity(dim, standardNormal), make([]float64, dim), Config{Sampler: MCLMC, Warmup: warmup})
	summary(chain, warmup-1)
	if size := len(saved(t, chain)); size > 256<<10+100*dim {
		t.Errorf("%d bytes at the end of warm-up", size)
	}
	chain.Step()
	if size := len(saved(t, chain)); size > 40*dim {
		t.Errorf("%d bytes after warm-up", size)
	}
}

func TestDamagedChainsAreRefused(t *testing.T) {
	target := newDensity(2, standardNormal)
	data := saved(t, mustChain(t, target, []float64{0, 0}, Config{Warmup: 10}))
	body := data[:len(data)-checksumSize]
	refuse := func(target Target, data []byte, want string) {
		t.Helper()
		if _, err := RestoreChain(target, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	for i := range body {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		refuse(target, flipped, "cannot restore")
		refuse(target, withChecksum(body[:i]), "cannot restore")
	}
	refuse(target, withChecksum(append(slices.Clone(body), 0)), "wrong length")
	refuse(newDensity(3, standardNormal), data, "it has 2 dimensions and the target has 3")
	body[len(saveMagic)] = 3
	refuse(target, withChecksum(body), "format 3")
}

// FuzzRestoreChain repairs the checksum, so that it reaches the checks behind it.
func FuzzRestoreChain(f *testing.F) {
	target := newDensity(2, standardNormal)
	for _, sampler := range Samplers() {
		chain := mustChain(f, target, []float64{0, 1}, Config{Sampler: sampler, Warmup: 100, MaxDepth: 3})
		for _, steps := range []int{0, 14, 72, 10, 10} {
			summary(chain, steps)
			data := saved(f, chain)
			f.Add(data[:len(data)-checksumSize])
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		chain, err := RestoreChain(target, withChecksum(body))
		if err != nil || chain.config.MaxDepth > defaultMaxDepth {
			return
		}
		for range 20 {
			checkFinite(t, chain, chain.Step())
		}
	})
}
