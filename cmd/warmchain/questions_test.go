package main

import (
	"encoding/csv"
	"fmt"
	"html"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/plain"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

// answerColumns runs a command and splits its CSV by heading.
func answerColumns(t *testing.T, args ...string) map[string][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(succeed(t, args...).stdout)).ReadAll()
	check(t, err)
	columns := map[string][]string{}
	for _, row := range rows[1:] {
		for i, name := range rows[0] {
			columns[name] = append(columns[name], row[i])
		}
	}
	return columns
}

// A line's Shapley value is its slope × the column's distance from its mean, and its predictive distribution is Gaussian.
func TestExplainAndAboveMatchTheClosedFormsOfALine(t *testing.T) {
	const noise = 2
	var rows []point
	var centre point
	table := waveTable(t, "x,z,y", func(p point) string {
		p.y = 3*p.y + p.x + 2*p.z
		rows, centre.x, centre.z = append(rows, p), centre.x+p.x, centre.z+p.z
		return fmt.Sprintf("%v,%v,%v", p.x, p.z, p.y)
	})
	centre.x, centre.z = centre.x/float64(len(rows)), centre.z/float64(len(rows))
	run := fitWith(t, table, strings.Fields(`--target y --hidden none --noise 2 --standardize=false --init prior --sampler nuts
		--val-size 0 --test-size 0 --chains 2 --warmup 500 --draws 2000 --keep-draws all`)...).folder
	probe, probes := point{x: 2.5, z: 3}, textFile(t, "probes.csv", "x,z\n2.5,3\n")
	means, sds := closedForm(t, rows, func(point) float64 { return 1 }, noise, []point{probe, centre, {x: probe.x, z: centre.z}, {x: centre.x, z: probe.z}})

	got := answerColumns(t, "explain", run, probes)
	for name, want := range map[string]float64{"mean": means[0], "baseline": means[1], "effect_x": means[2] - means[1], "effect_z": means[3] - means[1]} {
		// The effects rest on 256 draws, so this is four Monte Carlo errors.
		if value := finiteNumbers(t, got[name])[0]; math.Abs(value-want) > sds[0]/4 {
			t.Errorf("%s is %v, want %v ± %v", name, value, want, sds[0]/4)
		}
	}
	got = answerColumns(t, "predict", run, probes, "--above", "0,5,7.5,1e1")
	for name, value := range map[string]float64{"p_above_0": 0, "p_above_5": 5, "p_above_7.5": 7.5, "p_above_10": 10} {
		want := distuv.Normal{Mu: means[0], Sigma: math.Hypot(noise, sds[0])}.Survival(value)
		if p := finiteNumbers(t, got[name])[0]; math.Abs(p-want) > 0.01 {
			t.Errorf("%s is %v, want %v", name, p, want)
		}
	}

	var ranking warmchain.Ranking
	decodeInto(t, succeed(t, "explain", run, table, "--json", "--effort", "0.2").stdout, &ranking)
	want := map[string]float64{}
	for _, p := range rows {
		want["x"] += math.Abs((means[2]-means[1])/(probe.x-centre.x)*(p.x-centre.x)) / float64(len(rows))
		want["z"] += math.Abs((means[3]-means[1])/(probe.z-centre.z)*(p.z-centre.z)) / float64(len(rows))
	}
	for _, column := range ranking.Importance {
		if truth := want[column.Column]; math.Abs(column.Value-truth) > 0.06*truth || column.Low > truth || column.High < truth {
			t.Errorf("got %+v, want %v", column, truth)
		}
	}
	if file := succeed(t, "explain", filepath.Join(run, "model.wcm"), probes, "--background", table); file.stdout == "" ||
		strings.Count(file.stderr, "\n") != 1 || !strings.Contains(file.stderr, "do not estimate what changing a column would do") {
		t.Errorf("a model file with a background gives %+v", file)
	}
}

func TestTheColumnsOfEachAnswer(t *testing.T) {
	regression, data := modeltest.Save(t, modeltest.Regression()), tableFile(t, modeltest.Table(3))
	two, three := modeltest.Save(t, modeltest.Classifier("no", "yes")), modeltest.Save(t, modeltest.Classifier("a", "b", "=c"))
	for want, args := range map[string][]string{
		"id,baseline,effect_x,effect_z,effect_site,mean":                                        {"explain", regression, "--keep", "id"},
		"baseline,effect_x,effect_z,effect_site,mean":                                           {"explain", two},
		"baseline,effect_x,effect_z,effect_site,mean,class":                                     {"explain", three},
		"id,x,z,site,line,score,mean,q5,q95,flags":                                              {"suggest", regression, "--count", "3"},
		"label,p_no,p_yes,entropy,mutual_information,outcome_1,flags":                           {"predict", two, "--simulate", "1", "--threshold", "0.1"},
		"mean,sd,sd_aleatoric,sd_epistemic,p_above_-1,p_above_250000,outcome_1,outcome_2,flags": {"predict", regression, "--quantiles", "none", "--above", "-1,250000", "--simulate", "2"},
	} {
		rows, err := csv.NewReader(strings.NewReader(succeed(t, append(args, data)...).stdout)).ReadAll()
		if err != nil || len(rows) != 4 || strings.Join(rows[0], ",") != want {
			t.Errorf("%v gives %q, %v", args, rows, err)
		}
	}
	if got := succeed(t, "explain", regression, data); !strings.Contains(got.stderr, "typical value") {
		t.Errorf("a model file does not say what it compares with: %q", got.stderr)
	}
	if got := succeed(t, "predict", three, data, "--simulate", "50").stdout; !strings.Contains(got, ",'=c,") || strings.Contains(got, ",=c") {
		t.Errorf("a simulated label could run as a formula:\n%s", got)
	}
}

func TestQuestionsThatCannotBeAnsweredAreRefused(t *testing.T) {
	regression, data := modeltest.Save(t, modeltest.Regression()), tableFile(t, modeltest.Table(3))
	two, three := modeltest.Save(t, modeltest.Classifier("no", "yes")), modeltest.Save(t, modeltest.Classifier("a", "b", "c"))
	for phrase, args := range map[string][]string{
		"without separators":     {"predict", regression, "--above", "250,000"},
		`"much" is not a number`: {"predict", regression, "--above", "much"},
		"finite":                 {"predict", regression, "--above", "nan"},
		"twice":                  {"predict", regression, "--above", "1,1.0"},
		"p_<class>":              {"predict", two, "--above", "1"},
		"--simulate is -1":       {"predict", regression, "--simulate", "-1"},
		"use --above":            {"predict", regression, "--threshold", "0.2"},
		"has 3":                  {"predict", three, "--threshold", "0.2"},
		"20% as 0.2":             {"predict", two, "--threshold", "20"},
		"is for a classifier":    {"explain", regression, "--class", "a"},
		"say with --class":       {"suggest", three, "--goal", "max"},
		"learn":                  {"suggest", regression, "--goal", "best"},
	} {
		refuse(t, append(args, data), phrase)
	}
	refuse(t, []string{"suggest", regression, tableFile(t, "x,z,site\n")}, "no rows")
	refuse(t, []string{"explain", regression, data, "--out", data}, "would replace")
}

func TestEvaluateListsGroupsAndWorstRows(t *testing.T) {
	data := tableFile(t, modeltest.Table(30, "20", "21", "20")+"\"odd\x1b\tid\",1,1,,21\n")
	for _, model := range []string{modeltest.Save(t, modeltest.Regression()), modeltest.Save(t, modeltest.Classifier("20", "21", "22"))} {
		args := []string{"evaluate", model, data, "--by", "site", "--worst", "40", "--keep", "id"}
		var got struct{ Groups, Worst []map[string]any }
		decodeInto(t, succeed(t, append(args, "--json")...).stdout, &got)
		if len(got.Groups) != 3 || got.Groups[0]["value"] != "" || got.Groups[0]["rows"] != 1.0 || got.Groups[2]["lppd"] == nil ||
			len(got.Worst) != 31 || got.Worst[0]["line"] == nil || got.Worst[0]["observed"] == nil {
			t.Errorf("got %v", got)
		}
		if text := succeed(t, args...).stdout; !strings.Contains(text, "Port, east") || !strings.Contains(text, "00029") || strings.ContainsAny(text, "\x1b\t") {
			t.Errorf("got\n%s", text)
		}
		refuse(t, []string{"evaluate", model, data, "--by", "town"}, `no column "town", which --by names`)
		refuse(t, []string{"evaluate", model, data, "--worst", "-1"}, "--worst is -1")
		refuse(t, []string{"evaluate", model, data, "--keep", "id"}, "--worst")
	}
}

func TestFitOpensInPlainWordsAndSumsUpManyColumns(t *testing.T) {
	rng, text := random.New(1, "wide"), new(strings.Builder)
	for column := range 40 {
		fmt.Fprintf(text, "x%d,", column)
	}
	text.WriteString("same,price\n")
	for row := range 400 {
		price := 200_000 + 30_000*rng.NormFloat64()
		for column := range 40 {
			x := rng.NormFloat64()
			if column == 17 {
				price += 60_000 * x
			}
			if column == row && column < 10 {
				text.WriteString(",")
			} else {
				fmt.Fprintf(text, "%.2f,", x)
			}
		}
		fmt.Fprintf(text, "1,%.0f\n", price)
	}
	folder := filepath.Join(t.TempDir(), "run")
	got := succeed(t, append([]string{"fit", tableFile(t, text.String()), "--out", folder},
		strings.Fields("--target price --hidden none --trials 0 --candidates 2 --chains 2 --epochs 50 --warmup 300 --draws 40 --thin 5")...)...)
	var result warmchain.Result
	decodeInto(t, succeed(t, "resume", folder, "--json").stdout, &result)
	// The noise has a mean size of 24,000, and the price one of 54,000.
	if result.Importance[0].Column != "x17" || math.Abs(result.Test.MAE-24_000) > 8000 || math.Abs(result.Constant.MAE-54_000) > 16_000 {
		t.Errorf("got %+v, %+v and %+v", result.Importance, result.Test, result.Constant)
	}
	opening := fmt.Sprintf("The model predicts \"price\" from 40 columns, and was tested on 60 rows that it had not seen.\nIt is off by %s on average, against %s",
		plain.Number(result.Test.MAE), plain.Number(result.Constant.MAE))
	if !strings.HasPrefix(got.stdout, opening) || strings.Contains(got.stdout, "e+0") || !strings.Contains(got.stdout, "constant baseline") {
		t.Errorf("fit printed:\n%s", got.stdout)
	}
	page := html.UnescapeString(succeed(t, "report", folder, "--out", "-").stdout)
	for _, line := range result.Opening {
		if !strings.Contains(page, "<p>"+line+"</p>") {
			t.Errorf("the report does not say: %s", line)
		}
	}
	for _, phrase := range []string{"40 columns  number", "same ", "imputed 10 missing values with typical ones, in 10 columns"} {
		if !strings.Contains(got.stderr, phrase) || strings.Contains(got.stderr, "x9") {
			t.Errorf("the notes lack %q, or list every column:\n%s", phrase, got.stderr)
		}
	}
}
