package predict

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	maxQuantiles = 999
	// repeatedSamples can be asked of any model, since the number of draws that a fit keeps varies.
	repeatedSamples = 1024
	// Beyond this tail, float64 cannot tell an upper quantile's level from its neighbours.
	smallestTail = 1e-12
)

// The columns that are not in Layout.Names.
const (
	LabelColumn      = "label"
	LogDensityColumn = "log_density"
	FlagsColumn      = "flags"
)

// ParseQuantiles reads a list such as "0.05,0.95", or "none". NewLayout checks the levels.
func ParseQuantiles(list string) ([]float64, error) {
	quantiles := []float64{}
	if list == "" || list == "none" {
		return quantiles, nil
	}
	for text := range strings.SplitSeq(list, ",") {
		p, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return nil, fault.Input("the quantile %s is not a number: give levels such as 0.05,0.5,0.95, or none", cell.Quote(text))
		}
		quantiles = append(quantiles, p)
	}
	return quantiles, nil
}

// Asked is what a user wants of each row. Its JSON is part of a request to the server.
type Asked struct {
	// Quantiles that are nil mean the default. A classifier has none.
	Quantiles []float64 `json:"quantiles"`
	Samples   int       `json:"samples"`
	Above     []float64 `json:"above"`
	Simulate  int       `json:"simulate"`
	Seed      uint64    `json:"seed"`
	Threshold *float64  `json:"threshold"`
}

// Layout is what to compute for each row, and what to call it.
type Layout struct {
	// Names has one name for each value that Numbers gives.
	Names []string
	// LabelNames come after them, and have one name for each of a Result's OutcomeLabels.
	LabelNames []string
	// Classes names the labels, and is empty for regression.
	Classes []string

	quantiles []float64
	draws     []int // those sampled
	above     []float64
	labeller  labeller
	simulation
}

// NewLayout checks what was asked for.
func (e *Engine) NewLayout(asked Asked) (*Layout, error) {
	quantiles, samples := asked.Quantiles, asked.Samples
	if quantiles == nil {
		quantiles = []float64{0.05, 0.5, 0.95}
	}
	names, err := quantileNames(quantiles)
	if err != nil {
		return nil, err
	}
	if draws := len(e.model.Draws); samples < 0 || samples > max(draws, repeatedSamples) {
		return nil, fault.Input("%d samples were asked for, and the model has %d draws: ask for 0 to %d", samples, draws, max(draws, repeatedSamples))
	}
	l := &Layout{Classes: e.model.Schema.Classes, draws: e.model.EvenDraws(samples)}
	if len(l.Classes) == 0 {
		l.Names, l.quantiles = append([]string{"mean", "sd", "sd_aleatoric", "sd_epistemic"}, names...), quantiles
	} else {
		l.Names = append(l.perClass(""), "entropy", "mutual_information")
	}
	for i := range samples {
		if name := "sample_" + strconv.Itoa(i+1); len(l.Classes) == 0 {
			l.Names = append(l.Names, name)
		} else {
			l.Names = append(l.Names, l.perClass(name+"_")...)
		}
	}
	if l.labeller, err = e.newLabeller(asked.Threshold); err != nil {
		return nil, err
	}
	return l, cmp.Or(l.addAbove(asked.Above), l.addOutcomes(e.model, asked.Simulate, asked.Seed))
}

func (l *Layout) perClass(prefix string) []string {
	names := make([]string, len(l.Classes))
	for i, class := range l.Classes {
		names[i] = prefix + "p_" + class
	}
	return names
}

func quantileNames(quantiles []float64) ([]string, error) {
	if len(quantiles) > maxQuantiles {
		return nil, fault.Input("%d quantiles were asked for: ask for at most %d", len(quantiles), maxQuantiles)
	}
	var names []string
	for _, p := range quantiles {
		if !(p >= smallestTail && p <= 1-smallestTail) {
			return nil, fault.Input("the quantile %v is not between 0 and 1: write 95%% as 0.95", p)
		}
		// Rounding hides the error of the product: 100 × 0.07 is not 7 in float64.
		percent, _ := strconv.ParseFloat(strconv.FormatFloat(100*p, 'g', 14, 64), 64)
		name := "q" + strconv.FormatFloat(percent, 'f', -1, 64)
		if slices.Contains(names, name) {
			return nil, fault.Input("the quantile %v is asked for twice: give it once", p)
		}
		names = append(names, name)
	}
	return names, nil
}

// Numbers appends a result's values in the order of Names. One that is undefined is NaN.
func (l *Layout) Numbers(out []float64, r *Result) []float64 {
	if len(l.Classes) == 0 {
		out = append(append(out, r.Mean, r.SD, r.SDAleatoric, r.SDEpistemic), r.Quantiles...)
	} else {
		out = append(append(out, r.Probabilities...), r.Entropy, r.MutualInformation)
	}
	return append(append(append(out, r.Samples...), r.Above...), r.Outcomes...)
}

// AppendNumber writes the fewest digits that read back as x, or the text undefined for NaN.
func AppendNumber(out []byte, x float64, undefined string) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(out, undefined...)
	case size != 0 && size < 1e-5 || size >= 1e16:
		return strconv.AppendFloat(out, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, x, 'f', -1, 64)
}
