package report

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/answer/browsertest"
	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/random"
	tables "github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/fit/record"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// These tests read a page in a browser, and count the same figures from the CSV that predict writes.

const learnedRows, testedRows = 500, 300

// A line is a row of a table together with what predict wrote for it, by column.
type line map[string]string

func (l line) number(name string) float64 { return must(strconv.ParseFloat(l[name], 64)) }

type lines []line

// mean is weighted.
func (rows lines) mean(of func(line) float64) float64 {
	return rows.sum(of) / rows.sum(func(line) float64 { return 1 })
}

func (rows lines) sum(of func(line) float64) (sum float64) {
	for _, l := range rows {
		sum += must(strconv.ParseFloat(cmp.Or(l["w"], "1"), 64)) * of(l)
	}
	return sum
}

func (rows lines) where(keep func(line) bool) lines {
	return slices.DeleteFunc(slices.Clone(rows), func(l line) bool { return !keep(l) })
}

func valueOf(name string) func(line) float64 { return func(l line) float64 { return l.number(name) } }

// audit is a fitted run's page, and the rows that its figures are about.
type audit struct {
	*testing.T
	page            *browsertest.Page
	run             *record.Run
	engine          *predict.Engine
	learned, tested lines
}

// shop has 14 sites, of which the later are the commoner, and a signal from about 0 to 6.
func shop(rng *rand.Rand) (row line, signal float64) {
	x, site, member := 10*rng.Float64(), int(14*math.Sqrt(rng.Float64())), rng.IntN(2)
	row = line{"x": fmt.Sprintf("%.2f", x), "site": fmt.Sprintf("site %c", 'a'+site), "member": []string{"No", "Yes"}[member]}
	return row, 0.35*x + 0.7*float64(site%3) + 1.2*float64(member)
}

func (rows lines) csv() *bytes.Buffer {
	names, text := slices.Sorted(maps.Keys(rows[0])), new(bytes.Buffer)
	records := append([][]string{names}, mapped(rows, func(l line) []string { return mapped(names, func(name string) string { return l[name] }) })...)
	_ = csv.NewWriter(text).WriteAll(records) // a Buffer cannot fail
	return text
}

func newAudit(t *testing.T, row func(i int, rng *rand.Rand) line, change func(*run.Job)) *audit {
	a, rng := &audit{T: t}, random.New(1, "audit")
	all := lines(mapped(indices(learnedRows+testedRows), func(i int) line { return row(i, rng) }))
	job := smallOptions(t, asNumber)
	job.Data, job.Test, job.Columns.Target, job.Threads = "learned.csv", filepath.Join(t.TempDir(), "later rows.csv"), "y", 1
	job.OpenData = func() (*tables.Reader, error) {
		return tables.NewReader(job.Data, all[:learnedRows].csv(), tables.Options{})
	}
	job.Tables, job.Trials, job.Candidates, job.Chains, job.Draws = []string{job.Test}, new(1), 2, 2, 32
	if err := os.WriteFile(job.Test, all[learnedRows:].csv().Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	change(&job)
	a.run = fitted(t, job)
	a.engine, a.page = predict.New(must(a.run.Model())), opened(t, rendered(t, a.run))
	a.learned, a.tested = all[:learnedRows], a.predicted(all[learnedRows:], predict.Asked{})
	a.says("#opening", "tested on # rows", testedRows)
	a.says("#scores", "On # test rows", testedRows)
	return a
}

func (a *audit) predicted(rows lines, asked predict.Asked) (joined lines) {
	var out bytes.Buffer
	data := predict.Table{Reader: must(tables.NewReader("rows", rows.csv(), tables.Options{}))}
	must(a.engine.WriteCSV(a.Context(), &out, data, must(a.engine.NewLayout(asked)), nil, 1))
	records := must(csv.NewReader(&out).ReadAll())
	for i, fields := range records[1:] {
		l := maps.Clone(rows[i])
		for at, name := range records[0] {
			l[name] = fields[at]
		}
		l["line"], joined = strconv.Itoa(i+2), append(joined, l)
	}
	return joined
}

// finish holds the page to what is asked of every one.
func (a *audit) finish() {
	a.page.ExpectReadable("report-" + filepath.Base(a.Name()))
	a.page.ExpectClean()
	a.page.ExpectAccessible()
}

const numberPattern = `(−?[\d,]*\d(?:\.\d+)?(?:%| points)?(?: too high| too low)?)`

// read gives a figure's value, and half of its last digit.
func read(text string) (value, rounding float64) {
	digits := regexp.MustCompile(`[\d.]+`).FindString(strings.ReplaceAll(text, ",", ""))
	_, decimals, _ := strings.Cut(digits, ".")
	value, rounding = must(strconv.ParseFloat(digits, 64)), 0.5001*math.Pow10(-len(decimals))
	if strings.HasPrefix(text, "−") || strings.HasSuffix(text, "too low") {
		value = -value
	}
	if strings.Contains(text, "%") || strings.Contains(text, "points") {
		return value / 100, rounding / 100
	}
	return value, rounding
}

func (a *audit) equal(what, text string, want float64) {
	a.Helper()
	if math.IsNaN(want) && text == undefined {
		return
	}
	if got, rounding := read(text); !(math.Abs(got-want) <= rounding) {
		a.Errorf("%s is %s on the page, and %v by predict's output", what, text, want)
	}
}

// figuresIn finds a phrase in which each # stands for a figure.
func (a *audit) figuresIn(text, phrase string) []string {
	a.Helper()
	found := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(phrase), "#", numberPattern)).FindStringSubmatch(text)
	if found == nil {
		a.Fatalf("%q is not in: %.700s", phrase, text)
	}
	return found[1:]
}

func (a *audit) says(selector, phrase string, want ...float64) {
	a.Helper()
	for i, text := range a.figuresIn(a.page.Text(selector), phrase) {
		a.equal(phrase, text, want[i])
	}
}

// table has the rows of a section's n-th table, by their headings.
func (a *audit) table(id string, n int) lines {
	return browsertest.Eval[lines](a.page, fmt.Sprintf(`(t => [...t.tBodies[0].rows].map(row => Object.fromEntries([...row.cells].map((cell, i) =>
		[t.rows[0].cells[i].innerText, cell.innerText]))))(document.querySelectorAll("#%s table")[%d])`, id, n))
}

func (a *audit) has(row line, want map[string]float64) {
	a.Helper()
	for name, value := range want {
		a.equal(fmt.Sprint(name, " of ", row), row[name], value)
	}
}

func excess(l line) float64 { return l.number("mean") - l.number("y") }
func size(l line) float64   { return math.Abs(excess(l)) }
func inside(l line) float64 {
	return share(l.number("q5") <= l.number("y") && l.number("y") <= l.number("q95"))
}
func right(l line) float64 { return share(l["label"] == l["y"]) }

func (a *audit) checkNumbers() {
	rows := a.tested
	a.says("#opening", "off by # on average", rows.mean(size))
	a.says("#opening", "# of the true values fell inside", rows.mean(inside))
	squares, centre := rows.mean(func(l line) float64 { return size(l) * size(l) }), rows.mean(valueOf("y"))
	a.has(a.table("scores", 0)[0], map[string]float64{
		"MAE": rows.mean(size), "RMSE": math.Sqrt(squares), "90% coverage": rows.mean(inside), "LPPD": rows.mean(valueOf("log_density")),
		"R²": 1 - squares/rows.mean(func(l line) float64 { return math.Pow(l.number("y")-centre, 2) }),
	})
	a.checkWorst(size, func(shown, l line) {
		a.has(shown, map[string]float64{"Predicted": l.number("mean"), "Off by": excess(l)})
		ends := a.figuresIn(shown["90% interval"], "# to #")
		a.equal("q5", ends[0], l.number("q5"))
		a.equal("q95", ends[1], l.number("q95"))
		if whole := !strings.Contains(l["q5"], "."); strings.ReplaceAll(shown["Observed"], ",", "") != l["y"] || whole && ends[0] != l["q5"] || !strings.Contains(shown["Off by"], " too ") {
			a.Errorf("%v is shown as %v", l, shown)
		}
	})
	a.checkGroups(valueOf("mean"), func(rows lines) map[string]float64 {
		return map[string]float64{
			"Observed": rows.mean(valueOf("y")), "Predicted": rows.mean(valueOf("mean")), "On the whole": rows.mean(excess),
			"Average error": rows.mean(size), "Inside the interval": rows.mean(inside),
		}
	})
}

func (a *audit) checkWorst(badness func(line) float64, check func(shown, l line)) {
	a.says("#worst", "The lines are those of later rows.csv.")
	worst, shown := slices.SortedStableFunc(slices.Values(a.tested), func(a, b line) int { return cmp.Compare(badness(b), badness(a)) }), a.table("worst", 0)
	for i := range worstListed {
		a.equal("the line of a worst row", shown[i]["Line"], worst[i].number("line"))
		check(shown[i], worst[i])
	}
}

// inBand reads a band's name as a user would.
func inBand(x float64, name string) bool {
	low, high := math.Inf(-1), math.Inf(1)
	for _, end := range regexp.MustCompile(`(over|to) `+numberPattern).FindAllStringSubmatch(name, -1) {
		if value, _ := read(end[2]); end[1] == "over" {
			low = value
		} else {
			high = value
		}
	}
	return low < x && x <= high
}

func (a *audit) checkGroups(prediction func(line) float64, want func(lines) map[string]float64) {
	titles := browsertest.Eval[[]string](a.page, `[...document.querySelectorAll("#groups h3")].map(h => h.innerText.slice(3))`)
	if _, isShop := a.tested[0]["member"]; len(titles) == 0 || isShop && len(titles) != 4 {
		a.Errorf("the groups are by %q", titles)
	}
	for n, by := range titles {
		shown, total := a.table("groups", n), 0
		for _, group := range shown {
			name := group["Group"]
			rows := a.tested.where(func(l line) bool {
				switch {
				case by == "the prediction":
					return inBand(prediction(l), name)
				case by == "x":
					return inBand(l.number(by), name)
				case name == "others, or missing":
					return !slices.ContainsFunc(shown, func(other line) bool { return other["Group"] == l[by] })
				}
				return l[by] == name
			})
			a.equal("the rows of "+name, group["Rows"], float64(len(rows)))
			a.has(group, want(rows))
			total += len(rows)
		}
		if total != testedRows {
			a.Errorf("the groups by %s have %d rows", by, total)
		}
	}
}

// meanWithMember sets a column in all the rows that the model learned from, and averages what predict gives.
func (a *audit) meanWithMember(value, prediction string) float64 {
	return a.predicted(mapped(a.learned, func(l line) line {
		l = maps.Clone(l)
		l["member"] = value
		return l
	}), predict.Asked{Quantiles: []float64{}}).mean(valueOf(prediction))
}

func (a *audit) checkEffects(prediction string) {
	rows := a.predicted(a.learned, predict.Asked{Quantiles: []float64{}})
	average := rows.mean(valueOf(prediction))
	sd := math.Sqrt(rows.mean(func(l line) float64 { return math.Pow(l.number(prediction)-average, 2) }))
	a.says("#effects", "the model learned from, about #", average)
	described := func(title string) string {
		return browsertest.Eval[string](a.page, fmt.Sprintf(`document.querySelector('#effects [aria-label^="%s. "]').ariaLabel`, title))
	}
	for i, text := range a.figuresIn(described("member"), "# for No; # for Yes") {
		want := a.meanWithMember([]string{"No", "Yes"}[i], prediction)
		// The panel's 128 rows have the right average, so only the column's interactions leave an error.
		if got, _ := read(text); math.Abs(got-want) > 0.1*sd {
			a.Errorf("the panel has %s, and predict averages %v with an sd of %v", text, want, sd)
		}
	}
	a.says("#effects", "The 10 commonest of 14 levels.")
	fewestShown, mostHidden := learnedRows, 0
	for site := 'a'; site < 'a'+14; site++ {
		name := fmt.Sprintf("site %c", site)
		if n := len(a.learned.where(func(l line) bool { return l["site"] == name })); strings.Contains(described("site"), name) {
			fewestShown = min(fewestShown, n)
		} else {
			mostHidden = max(mostHidden, n)
		}
	}
	if fewestShown < mostHidden {
		a.Errorf("a site of %d rows is shown, and one of %d is not", fewestShown, mostHidden)
	}
}

// amount is a count, or with weights a share.
func (a *audit) amount(is func(line) bool) float64 {
	if a.tested[0]["w"] != "" {
		return a.tested.mean(func(l line) float64 { return share(is(l)) })
	}
	return float64(len(a.tested.where(is)))
}

// checkClasses is given the class that the groups are about, for each row.
func (a *audit) checkClasses(focus func(line) string) {
	rows, classes := a.tested, a.engine.Model().Schema.Classes
	a.says("#opening", "right for # of them", rows.mean(right))
	a.has(a.table("scores", 0)[0], map[string]float64{"Accuracy": rows.mean(right), "LPPD": rows.mean(valueOf("log_density"))})
	matrix := a.table("predictions", 0)
	for i, observed := range classes {
		for _, label := range classes {
			a.equal(observed+" labelled as "+label, matrix[i][label], a.amount(func(l line) bool { return l["y"] == observed && l["label"] == label }))
		}
	}
	a.checkWorst(func(l line) float64 { return -l.number("p_" + l["y"]) }, func(shown, l line) {
		if a.equal("a worst row's probability", shown["Its probability"], l.number("p_"+l["y"])); shown["Observed"] != l["y"] || shown["Predicted"] != l["label"] {
			a.Errorf("%v is shown as %v", l, shown)
		}
	})
	probability, happened := func(l line) float64 { return l.number("p_" + focus(l)) }, func(l line) float64 { return share(l["y"] == focus(l)) }
	a.checkGroups(probability, func(rows lines) map[string]float64 {
		return map[string]float64{
			"Observed": rows.mean(happened), "Predicted": rows.mean(probability), "On the whole": rows.mean(probability) - rows.mean(happened), "Labels wrong": 1 - rows.mean(right),
		}
	})
}

func (a *audit) checkTwoClasses() {
	a.checkClasses(func(line) string { return "left" })
	a.checkEffects("p_left")
	shown := a.table("threshold", 0)
	if len(shown) < 10 {
		a.Errorf("there are %d thresholds", len(shown))
	}
	for _, row := range shown {
		of := func(flagged bool, class string) float64 {
			return a.amount(func(l line) bool { return l.number("p_left") >= row.number("Threshold") == flagged && l["y"] == class })
		}
		caught, missed, alarms := of(true, "left"), of(false, "left"), of(true, "stayed")
		a.has(row, map[string]float64{
			"Flagged": caught + alarms, "Caught": caught, "Missed": missed, "False alarms": alarms,
			"Share caught": caught / (caught + missed), "Flags right": caught / (caught + alarms),
		})
	}
	a.checkCosts()
}

// checkCosts tries every row's probability as the threshold, and then runs the page's command.
func (a *audit) checkCosts() {
	if a.page.Fill("[name=miss]", "-1"); strings.Contains(a.page.Text("#costs"), "--threshold") || !strings.Contains(a.page.Text("#costs"), "Enter two costs") {
		a.Errorf("with a negative cost the form says: %s", a.page.Text("#costs"))
	}
	for _, prices := range [][2]float64{{1, 1}, {0, 1}, {1, 0}, {1, 7}, {1000, 0.5}, {2, 1}, {50, 8}} {
		a.page.Fill("[name=miss]", fmt.Sprint(prices[0]))
		a.page.Fill("[name=alarm]", fmt.Sprint(prices[1]))
		var best, least = 0.0, math.Inf(1)
		for _, threshold := range slices.Backward(append(slices.Sorted(slices.Values(mapped(a.tested, valueOf("p_left")))), 1)) {
			cost := a.tested.mean(func(l line) float64 {
				flagged := l.number("p_left") >= threshold
				return prices[0]*share(!flagged && l["y"] == "left") + prices[1]*share(flagged && l["y"] != "left")
			})
			if cost < least*(1-1e-12) {
				best, least = threshold, cost
			}
		}
		a.says("#costs", "costs # a row", least)
		a.says("#costs", "# flagged", a.amount(func(l line) bool { return l.number("p_left") >= best }))
		given := must(strconv.ParseFloat(a.figuresIn(a.page.Text("#costs code"), "warmchain predict RUN DATA --threshold #")[0], 64))
		for _, l := range a.predicted(a.tested, predict.Asked{Threshold: &given}) {
			if l["label"] == "left" != (l.number("p_left") >= best) {
				a.Fatalf("at costs of %v the page gives %v, and a search %v", prices, given, best)
			}
		}
	}
}

func withTarget(target func(signal float64, rng *rand.Rand) any) func(int, *rand.Rand) line {
	return func(_ int, rng *rand.Rand) line {
		row, signal := shop(rng)
		row["y"] = fmt.Sprint(target(signal, rng))
		return row
	}
}

// weighted gives the most weight to rows with a large x, so that no figure is the same without it.
func weighted(row func(int, *rand.Rand) line) func(int, *rand.Rand) line {
	return func(i int, rng *rand.Rand) line {
		l := row(i, rng)
		l["w"] = fmt.Sprintf("%.2f", 0.2+l.number("x")*rng.Float64()/3)
		return l
	}
}

func countOf(signal float64, rng *rand.Rand) any {
	n := 0
	for left := math.Exp(signal/3) - rng.ExpFloat64(); left > 0; left -= rng.ExpFloat64() {
		n++
	}
	return n
}

func TestFiguresAreThoseCountedFromPredict(t *testing.T) {
	prices := withTarget(func(signal float64, rng *rand.Rand) any {
		return int(30_000 * math.Exp(signal/2+0.4*rng.NormFloat64()))
	})
	grades := withTarget(func(signal float64, rng *rand.Rand) any { return min(max(int(signal+0.7*rng.NormFloat64()), 1), 5) })
	two := withTarget(func(signal float64, rng *rand.Rand) any {
		return []string{"stayed", "left"}[int(share(signal+rng.NormFloat64() > 4.2))]
	})
	several := withTarget(func(signal float64, rng *rand.Rand) any {
		return []string{"walking", "bicycle", "bus or tram", "car", "train", "by some other means of travel"}[min(max(int(signal+0.6*rng.NormFloat64()), 0), 5)]
	})
	numbers := func(a *audit) { a.checkNumbers(); a.checkEffects("mean") }
	wholeNumbers := func(a *audit) {
		numbers(a)
		a.says("#opening", "Whole numbers and other repeated values are covered more often")
	}
	named := func(check func(*audit)) func(*audit) {
		return func(a *audit) {
			check(a)
			a.says("#opening", `rows count by their weight, "w"`)
		}
	}
	for _, c := range []struct {
		name   string
		row    func(int, *rand.Rand) line
		change func(*run.Job)
		check  func(*audit)
	}{
		{"numbers", prices, func(j *run.Job) { j.Transform = "log" }, numbers},
		{"counts", withTarget(countOf), func(j *run.Job) { j.Likelihood = "poisson" }, wholeNumbers},
		{"grades", grades, func(j *run.Job) { j.Likelihood = "ordinal" }, wholeNumbers},
		{"two-classes", two, func(*run.Job) {}, (*audit).checkTwoClasses},
		{"several-classes", several, func(*run.Job) {}, func(a *audit) { a.checkClasses(func(l line) string { return l["label"] }) }},
		{"weighted-classes", weighted(two), func(j *run.Job) { j.Columns.Weight = "w" }, named((*audit).checkTwoClasses)},
		{"weighted-numbers", weighted(prices), func(j *run.Job) { j.Columns.Weight = "w" }, named(numbers)},
		{"lifetimes", lifetime, func(j *run.Job) { j.Columns.Event, j.ValidationSize = "ended", new(0.0) }, (*audit).checkLifetimes},
		{"treatment", prices, func(j *run.Job) { j.Columns.Treatment = "member" }, (*audit).checkTreatment},
		{"constraint", prices, func(j *run.Job) { j.Increasing = []string{"x"} }, (*audit).checkConstraint},
		{"series", sales, func(j *run.Job) { j.Columns.Time, j.Columns.Series = "week", []string{"shop"} }, (*audit).checkSeries},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := newAudit(t, c.row, c.change)
			if c.check(a); strings.Contains(a.page.Text("#about"), "the best of") {
				t.Error("one trial is said to have chosen among models")
			}
			a.finish()
		})
	}
}

const shops = 4

func sales(i int, rng *rand.Rand) line {
	week, shop := i/shops, i%shops
	y := 100 + 30*float64(shop) + 12*math.Sin(float64(week+9*shop)/14) + 3*rng.NormFloat64()
	return line{"week": strconv.Itoa(week + 1), "shop": fmt.Sprintf("shop %c", 'A'+shop), "y": fmt.Sprint(math.Round(100*y) / 100)}
}

// checkSeries rests on the first test rows being the first step of the forecast.
func (a *audit) checkSeries() {
	a.checkNumbers()
	for _, l := range a.tested[:shops] {
		caption := browsertest.Eval[string](a.page, fmt.Sprintf(
			`[...document.querySelectorAll("#forecast figure")].find(f => f.querySelector("h3").innerText == %q).innerText`, l["shop"]))
		for i, text := range a.figuresIn(caption, "the median is #, and the 90% interval # to #") {
			a.equal("the forecast for "+l["shop"], text, l.number([]string{"q50", "q5", "q95"}[i]))
		}
	}
	// The curve's end has only some tens of futures, where the scores have hundreds.
	curve := must(must(load(a.Context(), a.run, 1)).anytimeCurves()).pooled.lppd
	if got, want := curve[len(curve)-1], a.tested.mean(valueOf("log_density")); !(math.Abs(got-want) < 0.3) {
		a.Errorf("the anytime LPPD ends at %v, and predict's is %v", got, want)
	}
	if marks := browsertest.Eval[int](a.page, `document.querySelectorAll("#groups .bad").length`); marks > 0 {
		a.Errorf("%d groups are marked, as if the rows were independent", marks)
	}
}

// checkTreatment is of a treatment that was given at random, for which little is to be corrected.
func (a *audit) checkTreatment() {
	a.checkNumbers()
	gain := a.meanWithMember("Yes", "mean") - a.meanWithMember("No", "mean")
	shown := a.table("treatment", 0)[0]
	ends := a.figuresIn(shown["90% interval"], "# to #")
	low, _ := read(ends[0])
	high, _ := read(ends[1])
	if !(0 < low && low < gain && gain < high) || !regexp.MustCompile("Yes.*No").MatchString(shown["member"]) {
		a.Errorf("predict gains %v from No to Yes, and the page has %v", gain, shown)
	}
}

func lifetime(_ int, rng *rand.Rand) line {
	row, signal := shop(rng)
	lasts, watched := 20*math.Exp(signal/2+0.6*rng.NormFloat64()), 30+300*rng.Float64()
	row["y"], row["ended"] = fmt.Sprint(math.Round(100*min(lasts, watched))/100), fmt.Sprint(share(lasts < watched))
	return row
}

func ended(l line) bool { return l["ended"] == "1" }

func concordance(rows lines) float64 {
	var right, pairs float64
	times, means := mapped(rows, valueOf("y")), mapped(rows, valueOf("mean"))
	for i, early := range rows {
		for j, late := range rows {
			if ended(early) && (times[i] < times[j] || times[i] == times[j] && !ended(late)) {
				right, pairs = right+share(means[i] < means[j])+share(means[i] == means[j])/2, pairs+1
			}
		}
	}
	return right / pairs
}

func (a *audit) checkLifetimes() {
	rows, events := a.tested, float64(len(a.tested.where(ended)))
	a.says("#opening", "The event was seen in # of them", events)
	a.says("#opening", "lasts longer # of the time", concordance(rows))
	a.has(a.table("scores", 0)[0], map[string]float64{"Concordance": concordance(rows), "LPPD": rows.mean(valueOf("log_density"))})
	a.says("#survival", "# held-out rows (from the test rows), with # events", testedRows, events)

	all := a.table("survival", 0)[0]
	time, _ := read(all["Widest gap at"])
	kaplanMeier, left := 1.0, float64(len(rows))
	for _, l := range slices.SortedFunc(slices.Values(rows), func(a, b line) int {
		return cmp.Or(cmp.Compare(a.number("y"), b.number("y")), cmp.Compare(b["ended"], a["ended"]))
	}) {
		kaplanMeier, left = kaplanMeier*(1-share(ended(l) && l.number("y") <= time)/left), left-1
	}
	asked := predict.Asked{Above: []float64{time}}
	names := must(a.engine.NewLayout(asked)).Names
	a.has(all, map[string]float64{"Predicted": a.predicted(rows, asked).mean(valueOf(names[len(names)-1]))})
	a.equal("Kaplan-Meier's estimate", a.figuresIn(all["Kaplan-Meier"], "# ±")[0], kaplanMeier)

	longest := a.engine.Model().Spec.FollowUp.Longest
	a.checkWorst(func(l line) float64 {
		return share(ended(l) || excess(l) < 0) * math.Abs(l.number("mean")-min(l.number("y"), longest))
	}, func(shown, l line) {
		if a.has(shown, map[string]float64{"Observed": l.number("y"), "Off by": excess(l)}); strings.HasPrefix(shown["Observed"], "over") == ended(l) {
			a.Errorf("%v is shown as %v", l, shown)
		}
	})
	a.checkGroups(valueOf("mean"), func(rows lines) map[string]float64 {
		return map[string]float64{"Events": float64(len(rows.where(ended))), "Predicted mean": rows.mean(valueOf("mean")), "Concordance": concordance(rows)}
	})
	a.checkEffects("mean")
}

func (a *audit) checkConstraint() {
	a.checkNumbers()
	a.says("#opening", `never falls as "x" rises`)
	further := a.predicted(mapped(a.tested, func(l line) line {
		return line{"x": fmt.Sprint(l.number("x") + 0.1), "site": l["site"], "member": l["member"]}
	}), predict.Asked{})
	for i, l := range a.tested {
		if further[i].number("mean") < l.number("mean")*(1-1e-6) {
			a.Fatalf("%v falls to %v", l, further[i])
		}
	}
}
