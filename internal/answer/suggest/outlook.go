package suggest

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/model"
)

// Outlook is what the model predicts for a suggestion.
type Outlook struct {
	// Mean, Q5 and Q95 are those of the outcome. A model with no mean gives its median.
	// For a classifier they are those of the probability of Class, over the draws.
	Mean  float64 `json:"mean"`
	Q5    float64 `json:"q5"`
	Q95   float64 `json:"q95"`
	Class string  `json:"class,omitempty"`
	Flags Flags   `json:"flags"`
}

// Flags are those of predict and unusual_mix, joined by semicolons. In JSON they are a list.
type Flags string

// MarshalJSON implements json.Marshaler.
func (f Flags) MarshalJSON() ([]byte, error) {
	return json.Marshal(append([]string{}, strings.FieldsFunc(string(f), func(r rune) bool { return r == ';' })...))
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Flags) UnmarshalJSON(data []byte) error {
	var flags []string
	err := json.Unmarshal(data, &flags)
	*f = Flags(strings.Join(flags, ";"))
	return err
}

var outlookColumns = []string{"mean", "q5", "q95", predict.FlagsColumn}

// appendTo ends a line of CSV.
func (o Outlook) appendTo(line []byte) []byte {
	return predict.EndLine(predict.AppendTexts(predict.AppendNumbers(line, o.Mean, o.Q5, o.Q95), string(o.Flags)))
}

// outlooks use all the draws, so that they agree with predict.
func (r *Request) outlooks(ctx context.Context, rows model.Rows, flags [][]string, threads int) ([]Outlook, error) {
	m, outlooks := r.engine.Model(), make([]Outlook, rows.Len())
	levels := []float64{0.05, 0.5, 0.95}
	if len(m.Schema.Classes) > 0 {
		levels = nil
	}
	summaries, err := m.Summarize(ctx, rows, levels, threads)
	if err != nil {
		return nil, err
	}
	shown := make([]int, rows.Len())
	for row, s := range summaries {
		own := flags[row]
		if s.WildMean {
			own = append(slices.Clip(own), "wild_mean:"+m.Schema.Target)
		}
		o := &outlooks[row]
		if o.Flags = Flags(strings.Join(own, ";")); levels == nil {
			if shown[row] = r.shown; len(r.outputs) > 1 {
				shown[row] = s.Label
			}
			o.Mean, o.Class = s.Probabilities[shown[row]], m.Schema.Classes[shown[row]]
			continue
		}
		if o.Mean, o.Q5, o.Q95 = s.Mean, finite(s.Quantiles[0]), finite(s.Quantiles[2]); !(math.Abs(o.Mean) <= math.MaxFloat64) {
			o.Mean = finite(s.Quantiles[1])
		}
	}
	if draws := len(r.model.Draws); levels == nil {
		r.model.NewMeans().Each(rows, func(row int, values []float64) {
			sorted := slices.Sorted(slices.Values(values[shown[row]*draws:][:draws]))
			outlooks[row].Q5, outlooks[row].Q95 = stat.Quantile(0.05, stat.Empirical, sorted, nil), stat.Quantile(0.95, stat.Empirical, sorted, nil)
		})
	}
	return outlooks, nil
}

func finite(x float64) float64 { return min(max(x, -math.MaxFloat64), math.MaxFloat64) }
