// Package explore writes one offline page on which the samplers run side by side.
//
// The page holds no sampler of its own: it replays runs of package mcmc, recorded over a grid of
// step sizes.
package explore

import (
	"context"
	_ "embed"
	"html/template"
	"io"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/warmchain/warmchain/mcmc"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageJS string
)

// samplerCard describes one sampler to the reader.
type samplerCard struct {
	ID    mcmc.Sampler `json:"id"`
	Name  string       `json:"name"`
	About string       `json:"about"`
}

var samplerCards = []samplerCard{
	{mcmc.Metropolis, "Random walk", "Proposes a blind step, then accepts or rejects it."},
	{mcmc.MALA, "MALA", "Leans each step towards the gradient, and corrects for leaning."},
	{mcmc.HMC, "HMC", "Flicks a particle and follows it for a random time."},
	{mcmc.NUTS, "NUTS", "Doubles the path until it turns back, then picks a point on it."},
	{mcmc.MCLMC, "MCLMC", "Never stops or rejects, so a step that is too long biases it."},
}

// pageData is all that the script is given. The types at the top of page.js mirror it.
type pageData struct {
	Samplers   []samplerCard `json:"samplers"`
	Scenes     []*scene      `json:"scenes"`
	Iterations int           `json:"iterations"`
}

const stepSizeCount = 8

// Write records the samplers and writes the page. The same seed gives the same page.
func Write(ctx context.Context, w io.Writer, seed uint64) error {
	scenes, err := allScenes(ctx)
	if err != nil {
		return err
	}
	if err := recordAll(ctx, scenes, seed); err != nil {
		return err
	}
	return render(w, scenes)
}

func render(w io.Writer, scenes []*scene) error {
	return template.Must(template.New("page").Parse(pageHTML)).Execute(w, map[string]any{
		"Style":     template.CSS(pageCSS),
		"Script":    template.JS(pageJS),
		"Data":      pageData{Samplers: samplerCards, Scenes: scenes, Iterations: replayedIterations},
		"Thousands": measuredEvaluations / 1000,
	})
}

func recordAll(ctx context.Context, scenes []*scene, seed uint64) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range scenes {
		for i := range stepSizeCount {
			s.StepSizes = append(s.StepSizes, math.Ldexp(s.smallestStep, i))
		}
		for _, sampler := range samplerCards {
			runs := make([]run, stepSizeCount)
			s.Runs = append(s.Runs, runs)
			for i, stepSize := range s.StepSizes {
				group.Go(func() (err error) {
					if err = ctx.Err(); err == nil {
						runs[i], err = record(s, sampler.ID, stepSize, seed)
					}
					return err
				})
			}
		}
	}
	return group.Wait()
}
