package speed

import (
	"context"
	"slices"
	"time"

	"github.com/warmchain/warmchain/internal/model/kernel"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// rounds is odd, so that the median is one of them.
const rounds = 9

// Alternate takes the measurements in turn, several times over, and returns the median of each.
// A change in the clock rate or the machine's load then touches them all alike.
func Alternate(ctx context.Context, measurements ...func() float64) ([]float64, error) {
	samples := make([][]float64, len(measurements))
	for range rounds {
		for i, measure := range measurements {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], measure())
		}
	}
	medians := make([]float64, len(samples))
	for i, values := range samples {
		slices.Sort(values)
		medians[i] = values[rounds/2]
	}
	return medians, nil
}

// PerCall is a measurement for Alternate: the seconds that work takes, repeated for about total over all rounds.
func PerCall(total time.Duration, work func()) func() float64 {
	return func() float64 {
		start := time.Now()
		for calls := 1; ; calls++ {
			work()
			if elapsed := time.Since(start); elapsed > total/rounds {
				return elapsed.Seconds() / float64(calls)
			}
		}
	}
}

// GradientCall returns the call that the samplers make, ready to repeat, and a function that ends its threads.
func (p Problem) GradientCall(threads int) (call, release func()) {
	posterior := mlp.NewPosterior(p.Spec, p.Data, threads)
	gradient := make([]float64, posterior.Dim())
	return func() { posterior.LogDensity(p.Position, gradient) }, posterior.Close
}

// Result is the cost of one gradient beside the processor's peak.
type Result struct {
	Kernel        string         `json:"kernel"`
	Rows          int            `json:"rows"`
	Features      int            `json:"features"`
	Hidden        []int          `json:"hidden"`
	Activation    mlp.Activation `json:"activation"`
	Likelihood    mlp.Likelihood `json:"likelihood"`
	Parameters    int            `json:"parameters"`
	Threads       int            `json:"threads"`
	MSPerGradient float64        `json:"ms_per_gradient"`
	GFLOPS        float64        `json:"gflops"` // counts only the matrix products
	PeakGFLOPS    float64        `json:"peak_gflops"`
	ShareOfPeak   float64        `json:"share_of_peak"`
}

// TimeGradient spends about d on timing the gradient and the peak, each on the given number of threads.
func (p Problem) TimeGradient(ctx context.Context, threads int, d time.Duration) (Result, error) {
	results, err := p.TimeKernels(ctx, []string{kernel.Name()}, threads, d)
	if err != nil {
		return Result{}, err
	}
	return results[0], nil
}

// TimeKernels is TimeGradient for each of some kernels, which take turns. Nothing else may use the kernel meanwhile.
func (p Problem) TimeKernels(ctx context.Context, names []string, threads int, d time.Duration) ([]Result, error) {
	var measurements []func() float64
	for _, name := range names {
		restore := kernel.Use(name)
		call, release := p.GradientCall(threads)
		restore()
		defer release()
		peak := func() float64 { return kernel.PeakGFLOPS(threads, d/3/rounds) }
		for _, measure := range []func() float64{PerCall(d*2/3, call), peak} {
			measurements = append(measurements, func() float64 {
				defer kernel.Use(name)()
				return measure()
			})
		}
	}
	medians, err := Alternate(ctx, measurements...)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(names))
	for i, name := range names {
		seconds, peak := medians[2*i], medians[2*i+1]
		gflops := p.Spec.FLOPs(p.Data.Len()) / seconds / 1e9
		results[i] = Result{
			Kernel: name, Rows: p.Data.Len(), Features: p.Spec.Inputs - len(p.Spec.Curves), Hidden: append([]int{}, p.Spec.Hidden...),
			Activation: p.Spec.Activation, Likelihood: p.Spec.Likelihood, Parameters: p.Spec.Dim(), Threads: threads,
			MSPerGradient: 1e3 * seconds, GFLOPS: gflops, PeakGFLOPS: peak, ShareOfPeak: gflops / peak,
		}
	}
	return results, nil
}
