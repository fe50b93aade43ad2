package warmchain_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

// labelled makes weighted rows in twelve batches, as maps and as CSV.
func labelled(n int, target func(x, noise float64) any) (rows []warmchain.Row, weights []float64, text string) {
	rng, csv := random.New(1, "labelled"), []byte("id,batch,x,z,site,w,y\n")
	for i := range n {
		x, z := rng.IntN(1000), rng.IntN(10)
		row := warmchain.Row{"x": float64(x) / 100, "z": z, "site": "hill", "y": target(float64(x)/100, rng.NormFloat64())}
		rows, weights = append(rows, row), append(weights, float64(1+i%5))
		csv = fmt.Appendf(csv, "r%d,%d,%v,%d,hill,%v,%v\n", i, i%12, row["x"], z, weights[i], row["y"])
	}
	return rows, weights, string(csv)
}

func wantClose(t *testing.T, pairs map[string][2]float64) {
	t.Helper()
	for name, pair := range pairs {
		if !(math.Abs(pair[0]-pair[1]) < 1e-9) {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
}

// There are more rows than are scored at once.
func TestAssessAgreesWithArithmeticOnPredictions(t *testing.T) {
	m := openSaved(t, modeltest.Regression())
	rows, weights, text := labelled(9000, func(x, noise float64) any { return 15 + x + 3*noise })
	got, err := m.Assess(t.Context(), textTable(text), warmchain.AssessOptions{By: "Batch", Worst: 7, Keep: []string{"id"}})
	noError(t, err)
	predictions, err := m.Predict(t.Context(), rows, warmchain.PredictOptions{})
	noError(t, err)
	var y, means, sizes, fromCentre, inLast []float64
	var order []int
	for i, p := range predictions {
		y, means, order = append(y, rows[i]["y"].(float64)), append(means, p.Mean), append(order, i)
		sizes, inLast = append(sizes, math.Abs(y[i]-p.Mean)), append(inLast, weights[i]*float64(i%12/11))
	}
	centre, sd := stat.PopMeanStdDev(y, weights)
	for _, value := range y {
		fromCentre = append(fromCentre, math.Abs(value-centre))
	}
	if len(got.Groups) != 12 || got.Groups[11].Value != "11" || got.Groups[11].Scores.Rows != 750 || len(got.Worst) != 7 {
		t.Fatalf("got %+v", got)
	}
	wantClose(t, map[string][2]float64{
		"MAE": {got.Scores.MAE, stat.Mean(sizes, weights)}, "bias": {got.Scores.Bias, stat.Mean(means, weights) - centre},
		"R²": {got.Scores.R2, stat.RSquaredFrom(means, y, weights)}, "a group's R²": {got.Groups[11].Scores.R2, stat.RSquaredFrom(means, y, inLast)},
		"the constant's MAE": {got.Constant.MAE, stat.Mean(fromCentre, weights)}, "the constant's RMSE": {got.Constant.RMSE, sd},
	})
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	for rank, miss := range got.Worst {
		if i := order[rank]; miss.Line != i+2 || miss.Kept["id"] != "r"+strconv.Itoa(i) || miss.Observed != y[i] || math.Abs(miss.High-predictions[i].Quantiles[2]) > 1e-3 {
			t.Errorf("worst row %d is %+v, want row %d, %+v", rank+1, miss, i, predictions[i])
		}
	}
}

func TestScoresOfTheRarerClassFollowTheThreshold(t *testing.T) {
	classifier := modeltest.Classifier("buys", "does not")
	classifier.Schema.Rarer = "buys"
	m := openSaved(t, classifier)
	rows, weights, text := labelled(300, func(x, noise float64) any { return classifier.Schema.Classes[min(max(int(x/2+noise), 0), 1)] })
	predictions, err := m.Predict(t.Context(), rows, warmchain.PredictOptions{})
	noError(t, err)
	threshold := predictions[0].Probabilities[0]
	got, err := m.Assess(t.Context(), textTable(text), warmchain.AssessOptions{Threshold: &threshold, Worst: 1})
	noError(t, err)
	var all, buyers, called, found, pairs, won float64
	least := 1.0
	for i, p := range predictions {
		all, least = all+weights[i], min(least, math.Exp(*p.LogDensity))
		labelledBuyer := weights[i] * float64(min(cmp.Compare(p.Probabilities[0], threshold)+1, 1))
		if called += labelledBuyer; rows[i]["y"] != "buys" {
			continue
		}
		buyers, found = buyers+weights[i], found+labelledBuyer
		for j, other := range predictions {
			if rows[j]["y"] != "buys" {
				pairs += weights[i] * weights[j]
				won += weights[i] * weights[j] * float64(cmp.Compare(p.Probabilities[0], other.Probabilities[0])+1) / 2
			}
		}
	}
	s := got.Scores
	wantClose(t, map[string][2]float64{
		"AUC": {s.AUC, won / pairs}, "the base rate": {s.BaseRate, buyers / all}, "precision": {s.Precision, found / called}, "recall": {s.Recall, found / buyers},
		"accuracy": {s.Accuracy, 1 - (called+buyers-2*found)/all}, "the constant's accuracy": {got.Constant.Accuracy, 1 - buyers/all},
		"the worst row's probability": {got.Worst[0].Probability, least},
	})
}

func TestByMatchesAColumnAndItsValuesAsAFitDoes(t *testing.T) {
	m := openSaved(t, modeltest.Regression())
	const text = "x,z,y,Site,ward,code,CODE\n1,1,1,HILL ,North,a,b\n1,1,1,Hill,north,a,b\n1,1,1,hill,South,a,c\n"
	for by, want := range map[string]string{" site": "hill 3,", "WARD": "North 2,South 1,", "CODE ": "b 2,c 1,"} {
		evaluation, err := m.Assess(t.Context(), textTable(text), warmchain.AssessOptions{By: by})
		noError(t, err)
		got := ""
		for _, group := range evaluation.Groups {
			got += fmt.Sprint(group.Value, " ", group.Scores.Rows, ",")
		}
		if got != want {
			t.Errorf("by %q: got %s want %s", by, got, want)
		}
	}
	if _, err := m.Assess(t.Context(), textTable(text), warmchain.AssessOptions{By: "Code"}); err == nil || !strings.Contains(err.Error(), "columns 6 and 7") {
		t.Errorf("a name that fits two columns gives %v", err)
	}
}
