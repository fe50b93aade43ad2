// Command probe lets the Python comparisons in bench/peers call warmchain's internals.
// Its argument names an operation, which reads one JSON object from standard input and writes one.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/warmchain/warmchain/bench/speed/sampling"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/speed"
	"github.com/warmchain/warmchain/mcmc"
)

type request struct {
	Spec     mlp.Spec
	X, Y     []float32
	Position []float64

	Seconds float64 // gradient
	Epochs  int     // train

	// nuts
	Chains, Warmup, Draws int
	Accept                float64
	At                    []float32 // rows to predict under each draw

	Samples        [][]float64 // estimate
	Rows, Features int         // default
}

type reply = map[string]any

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: probe gradient|train|nuts|estimate|default < request.json")
	}
	var r request
	if err := json.NewDecoder(os.Stdin).Decode(&r); err != nil {
		log.Fatal("probe: reading the request: ", err)
	}
	result, err := r.answer(os.Args[1])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		log.Fatal("probe: ", err)
	}
}

func (r request) answer(operation string) (reply, error) {
	switch operation { // those that are given no network
	case "estimate":
		return estimate(r.Samples), nil
	case "default":
		return reply{"spec": plan.UsualNetwork(r.Rows, r.Features)}, nil
	}
	if err := r.Spec.Validate(); err != nil {
		return nil, err
	}
	switch operation {
	case "gradient":
		return gradient(r)
	case "train":
		return reply{"position": r.problem().Trained(r.Epochs).Position}, nil
	case "nuts":
		return nuts(r)
	}
	return nil, fmt.Errorf("there is no operation %q", operation)
}

func (r request) problem() speed.Problem {
	return speed.Problem{Spec: r.Spec, Data: mlp.NewData(r.Spec.Inputs, mlp.Table{X: r.X, Y: r.Y}), Position: r.Position}
}

func gradient(r request) (reply, error) {
	p := r.problem()
	posterior, slope := mlp.NewPosterior(p.Spec, p.Data, 1), make([]float64, p.Spec.Dim())
	defer posterior.Close()
	value := posterior.LogDensity(p.Position, slope)
	timing, err := p.TimeGradient(context.Background(), 1, time.Duration(r.Seconds*float64(time.Second)))
	return reply{"value": value, "gradient": slope, "timing": timing}, err
}

// nuts runs the chains at once. Its heads are [chain][row][head][draw], flat within a chain.
func nuts(r request) (reply, error) {
	p, runs := r.problem(), make([]sampling.Chain, r.Chains)
	var chains errgroup.Group
	start := time.Now()
	for c := range runs {
		chains.Go(func() (err error) {
			config := mcmc.Config{Warmup: r.Warmup, TargetAccept: r.Accept, Seed: uint64(c)}
			runs[c], err = sampling.Run(context.Background(), p, config, r.Draws)
			return err
		})
	}
	if err := chains.Wait(); err != nil {
		return nil, err
	}
	seconds := time.Since(start).Seconds()
	var steps []int
	var heads [][]float32
	var divergent int
	for _, run := range runs {
		steps, heads = append(steps, run.Gradients), append(heads, predict(r.Spec, run.Draws, r.At))
		divergent += run.Divergent
	}
	return reply{"seconds": seconds, "longest": slices.Max(steps), "divergent": divergent, "heads": heads}, nil
}

func predict(spec mlp.Spec, positions [][]float64, x []float32) []float32 {
	draws := make([][]float32, len(positions))
	for i, position := range positions {
		for _, value := range position {
			draws[i] = append(draws[i], float32(value))
		}
	}
	heads := make([]float32, len(x)/spec.Inputs*spec.Heads()*len(draws))
	mlp.NewPredictor(spec, draws, nil).Heads(x, heads)
	return heads
}

func estimate(chains [][]float64) reply {
	result := reply{}
	for name, estimator := range map[string]func([][]float64) float64{
		"rhat": diag.RHat, "ess_bulk": diag.BulkESS, "ess_tail": diag.TailESS, "mcse": diag.MCSE,
	} {
		result[name] = nil
		if value := estimator(chains); !math.IsNaN(value) {
			result[name] = value
		}
	}
	return result
}
