package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/warmchain/warmchain"
)

// closedForm is the posterior mean and sd of the line at each probe, for prior N(0, I) and known noise:
// Σ = (I + XᵀWX/σ²)⁻¹ and μ = ΣXᵀWy/σ².
func closedForm(t *testing.T, rows []point, weight func(point) float64, noise float64, probes []point) (means, sds []float64) {
	t.Helper()
	design := func(p point) *mat.VecDense { return mat.NewVecDense(3, []float64{p.x, p.z, 1}) }
	precision, pull := mat.NewDense(3, 3, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}), mat.NewVecDense(3, nil)
	for _, p := range rows {
		precision.RankOne(precision, weight(p)/(noise*noise), design(p), design(p))
		pull.AddScaledVec(pull, weight(p)*p.y/(noise*noise), design(p))
	}
	var covariance mat.Dense
	if err := covariance.Inverse(precision); err != nil {
		t.Fatal(err)
	}
	for _, p := range probes {
		means = append(means, mat.Inner(design(p), &covariance, pull))
		sds = append(sds, math.Sqrt(mat.Inner(design(p), &covariance, design(p))))
	}
	return means, sds
}

// The noise is so large that the prior matters: without it, the sd at the origin is over 25% greater.
func TestEverySamplerMatchesTheClosedFormThroughPredict(t *testing.T) {
	const noise = 6
	weight := func(p point) float64 { return float64(1 + p.row%3) }
	var rows []point
	table := waveTable(t, "x,z,w,y", func(p point) string {
		p.y = 3*p.y + p.x + 2
		rows = append(rows, p)
		return fmt.Sprintf("%v,%v,%v,%v", p.x, p.z, weight(p), p.y)
	})
	means, sds := closedForm(t, rows, weight, noise, []point{{x: 0, z: 0}, {x: 2.5, z: 3}, {x: 9, z: -2}})
	probes := textFile(t, "probes.csv", "x,z\n0,0\n2.5,3\n9,-2\n")
	for sampler, thin := range map[string]string{"nuts": "1", "hmc": "2", "mclmc": "10", "mala": "20", "metropolis": "40"} {
		got := fitWith(t, table, append(strings.Fields(`--target y --weight w --hidden none --noise 6 --standardize=false --init prior
			--val-size 0 --test-size 0 --chains 2 --warmup 1500 --draws 2000 --keep-draws all`), "--sampler", sampler, "--thin", thin)...).predicted(t, probes)
		for i := range means {
			offset := (finiteNumbers(t, got["mean"])[i] - means[i]) / sds[i]
			ratio := finiteNumbers(t, got["sd_epistemic"])[i] / sds[i]
			t.Logf("%s, probe %d: mean off by %.3f sd, sd ratio %.3f", sampler, i, offset, ratio)
			// With 1,000 effective draws or more, these are over four Monte Carlo errors.
			if math.Abs(offset) > 0.15 || math.Abs(ratio-1) > 0.1 {
				t.Errorf("%s misses the closed form at probe %d", sampler, i)
			}
			if aleatoric := finiteNumbers(t, got["sd_aleatoric"])[i]; math.Abs(aleatoric-noise) > 1e-4 {
				t.Errorf("sd_aleatoric %v, want %v", aleatoric, noise)
			}
		}
	}
}

func TestDiagnoseFailsAShortColdStartAndPassesAGoodRun(t *testing.T) {
	table, cold := cleanTable(t), t.TempDir()
	// Whether or not a chain survives to make a model, the run can be diagnosed.
	execute(t, "", lastOfEach(slices.Concat([]string{"fit", table, "--out", cold}, briefly, strings.Fields("--init prior --warmup 10 --draws 10 --thin 1")))...)
	good := fitBriefly(t, table, "--chains", "3", "--warmup", "1000", "--draws", "100", "--thin", "20")
	for folder, want := range map[string]struct {
		verdict string
		status  int
	}{cold: {"fail", exitStrict}, good.folder: {"ok", exitDone}} {
		got := execute(t, "", "diagnose", folder, "--strict", "--json")
		var diagnosis warmchain.Diagnosis
		decodeInto(t, got.stdout, &diagnosis)
		if string(diagnosis.Verdict) != want.verdict || got.status != want.status {
			t.Errorf("exit %d, want %d with verdict %s:\n%s", got.status, want.status, want.verdict, succeed(t, "diagnose", folder).stdout)
		}
	}
}
