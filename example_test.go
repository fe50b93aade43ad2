package warmchain_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/warmchain/warmchain"
)

// Fit a table, then predict a new row with its uncertainty.
func Example() {
	// The true curve is x², with noise of sd 0.5.
	rng := rand.New(rand.NewPCG(1, 2))
	var table strings.Builder
	table.WriteString("x,y\n")
	for range 300 {
		x := 6*rng.Float64() - 3
		fmt.Fprintf(&table, "%.3f,%.3f\n", x, x*x+0.5*rng.NormFloat64())
	}

	run, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(run) }()
	ctx := context.Background()
	result, err := warmchain.Fit(ctx, warmchain.Options{
		DataReader: strings.NewReader(table.String()),
		Target:     "y",
		Out:        run,
		Effort:     0.1,
		Execution: warmchain.Execution{Progress: func(p warmchain.Progress) {
			if p.Stage == "sampling" && p.Done == p.Tasks {
				fmt.Println("sampled")
			}
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("better than a line:", result.Test.LPPD > result.Linear.LPPD)

	model, err := warmchain.Open(run)
	if err != nil {
		log.Fatal(err)
	}
	predictions, err := model.Predict(ctx, []warmchain.Row{{"x": 2}}, warmchain.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	at2 := predictions[0]
	fmt.Printf("at x = 2: about %.0f, and 90%% sure of %.0f to %.0f\n", at2.Mean, at2.Quantiles[0], at2.Quantiles[2])
	// Output:
	// sampled
	// better than a line: true
	// at x = 2: about 4, and 90% sure of 3 to 5
}

// Fit and predict without touching the disk.
func ExampleFitModel() {
	// A pump draws 2 kW for each bar, and 5 kW more if it is old.
	rng := rand.New(rand.NewPCG(1, 2))
	pumps := warmchain.NewFrame("pressure", "age", "power")
	for i := range 300 {
		pressure, age := 10*rng.Float64(), []string{"new", "old"}[i%2]
		if err := pumps.AddRow(pressure, age, 2*pressure+5*float64(i%2)+0.3*rng.NormFloat64()); err != nil {
			log.Fatal(err)
		}
	}

	ctx := context.Background()
	model, _, err := warmchain.FitModel(ctx, warmchain.Options{Frame: pumps, Target: "power", Effort: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	predictions, err := model.Predict(ctx, []warmchain.Row{{"pressure": 4, "age": "old"}}, warmchain.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("about %.0f kW\n", predictions[0].Mean)
	// Output: about 13 kW
}
