package predict

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/modeltest"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

type ask struct {
	quantiles        []float64
	samples, threads int
	keep             []string
}

func (a ask) stream(ctx context.Context, m *model.Model, in io.Reader, out io.Writer) error {
	engine := New(m)
	layout, err := engine.NewLayout(Asked{Quantiles: a.quantiles, Samples: a.samples})
	if err != nil {
		return err
	}
	reader, err := table.NewReader("new.csv", in, table.Options{})
	if err != nil {
		return err
	}
	_, err = engine.WriteCSV(ctx, out, Table{Reader: reader}, layout, a.keep, a.threads)
	return err
}

func (a ask) rows(t *testing.T, m *model.Model, input string) [][]string {
	t.Helper()
	var out strings.Builder
	if err := a.stream(t.Context(), m, strings.NewReader(input), &out); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		t.Fatalf("%q is not a finite number", text)
	}
	return v
}

func column(rows [][]string, name string) []string {
	var cells []string
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return cells
}

func wantCells(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func wantInputError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !fault.IsInput(err) || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an input error with %q", err, phrase)
		}
	}
}

func TestColumnsAreMatchedByNameAndOddRowsFlagged(t *testing.T) {
	rows := ask{keep: []string{"id"}}.rows(t, modeltest.Regression(),
		"Z, site ,note,x,ID\n3,hill,a,1.5,00901\n3,\"Port, east\",b,1.5,00902\n3,valley,c,1.5,00903\n3,hill,d,,00904\n,hill,e,1e300,00905\n")
	wantCells(t, rows[0], "ID", "mean", "sd", "sd_aleatoric", "sd_epistemic", "q5", "q50", "q95", "flags")
	wantCells(t, column(rows, "ID"), "00901", "00902", "00903", "00904", "00905")
	wantCells(t, column(rows, "flags"), "", "", "unseen:site", "imputed:x", "out_of_range:x;imputed:z")
	for _, row := range rows[1:] {
		for _, text := range row[1:8] {
			number(t, text)
		}
	}
}

func TestARowsNumbersDependOnNeitherBatchNorThreads(t *testing.T) {
	for _, m := range []*model.Model{modeltest.Regression(), modeltest.Classifier("1", "2", "3")} {
		input := modeltest.Table(1000, "1", "3")
		lines := strings.Split(input, "\n")
		want := ask{threads: 1, keep: []string{"id"}}.rows(t, m, input)
		if got := (ask{threads: 8, keep: []string{"id"}}).rows(t, m, input); !slices.EqualFunc(got, want, slices.Equal) {
			t.Error("8 threads and 1 differ")
		}
		for _, line := range []int{1, 96, 97, 555, 1000} {
			wantCells(t, ask{keep: []string{"id"}}.rows(t, m, lines[0]+"\n"+lines[line])[1], want[line]...)
		}
	}
}

func TestSamplesAverageToTheMean(t *testing.T) {
	m := modeltest.Regression()
	m.Target = predictive.Target{Centre: 1e9, Scale: 1, SD: 1}
	m.Weights = append([]float64{0.25, 0, 0.5, 0.25}, make([]float64, 8)...)
	rows := ask{quantiles: []float64{0.07, 0.025}, samples: 4}.rows(t, m, modeltest.Table(1, "1000000000.5"))
	wantCells(t, rows[0][4:], "q7", "q2.5", "sample_1", "sample_2", "sample_3", "sample_4", "log_density", "flags")
	var mean float64
	for _, text := range rows[1][6:10] {
		mean += (number(t, text) - 1e9) / 4
	}
	if got := number(t, rows[1][0]) - 1e9; math.Abs(got-mean) > 1e-6 || rows[1][6] == rows[1][7] {
		t.Errorf("the samples %v average %v above 1e9, and the mean is %v above", rows[1][6:10], mean, got)
	}
}

func TestClassifierOutput(t *testing.T) {
	rows := ask{samples: 1}.rows(t, modeltest.Classifier("2", "10", "30"), modeltest.Table(3, "10", "", "7"))
	wantCells(t, rows[0], "label", "p_2", "p_10", "p_30", "entropy", "mutual_information",
		"sample_1_p_2", "sample_1_p_10", "sample_1_p_30", "log_density", "flags")
	wantCells(t, column(rows, "flags"), "", "", "unseen:y")
	wantCells(t, column(rows, "log_density")[1:], "", "")
	p := []float64{number(t, rows[1][1]), number(t, rows[1][2]), number(t, rows[1][3])}
	if math.Abs(p[0]+p[1]+p[2]-1)+math.Abs(math.Log(p[1])-number(t, rows[1][9])) > 1e-12 ||
		"p_"+rows[1][0] != rows[0][1+slices.Index(p, slices.Max(p))] {
		t.Errorf("the label, probabilities and log density disagree: %v", rows[1])
	}
}

func TestWhatDoesNotExistIsAnEmptyCell(t *testing.T) {
	m := modeltest.Regression()
	m.Spec.Likelihood, m.Spec.DF, m.Target = mlp.StudentT, 4, predictive.Target{Transform: predictive.Log, Scale: 1, SD: 1}
	row := ask{}.rows(t, m, modeltest.Table(1, "-3"))[1]
	wantCells(t, append(row[:4:4], row[7:]...), "", "", "", "", "", "out_of_range:y")
	if number(t, row[4]) <= 0 {
		t.Errorf("a quantile under log is %s", row[4])
	}
}

func TestUsersTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+cmd": "'+cmd", "-2+3": "'-2+3", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "\tx": "\"'\tx\"", "＝1": "'＝1",
		"-1.5": "-1.5", "+3": "+3", "-1e-7": "-1e-7", "-1,5": `"-1,5"`, "-5%": "-5%", "-": "-", "007": "007", "": "",
		"a;=1": `"a;=1"`, `say "hi"`: `"say ""hi"""`, "a=b": "a=b",
	} {
		if got := string(appendText(nil, text)); got != want {
			t.Errorf("%q is written as %q, want %q", text, got, want)
		}
	}
	rows := ask{keep: []string{"=h", "label", "LABEL"}}.rows(t, modeltest.Classifier("=a", "@b"), "=h,label,x,z,site\n=2*3,-4,1,1,hill\n")
	wantCells(t, append(rows[0][:4:4], rows[1][:2]...), "'=h", "input_label", "label", "p_=a", "'=2*3", "-4")
	if !strings.HasPrefix(rows[1][2], "'") {
		t.Errorf("the label is written as %q", rows[1][2])
	}
}

func TestBadRequestsWriteNothing(t *testing.T) {
	good := modeltest.Table(2)
	for want, c := range map[string]struct {
		ask   ask
		input string
	}{
		`no column "z"`:                       {ask{}, "x,site\n1,hill\n"},
		`no column "ID2", which --keep names`: {ask{keep: []string{"ID2"}}, good},
		"write 95% as 0.95":                   {ask{quantiles: []float64{95}}, good},
		"twice":                               {ask{quantiles: []float64{0.5, 0.5}}, good},
		"the model has 12 draws":              {ask{samples: 1025}, good},
		`line 2, column "x"`:                  {ask{}, "x,z,site\n3 kg,1,hill\n1,1,hill\n"},
	} {
		var out strings.Builder
		wantInputError(t, c.ask.stream(t.Context(), modeltest.Regression(), strings.NewReader(c.input), &out), want)
		if out.Len() > 0 {
			t.Errorf("%s: wrote %q", want, out.String())
		}
	}
}

func TestABadRowEndsTheOutputAfterTheRowsBeforeIt(t *testing.T) {
	for _, bad := range []string{"1,2\n", "1,oops,3,hill\n"} {
		var out strings.Builder
		input := modeltest.Table(500) + bad + strings.Repeat("1,2,3,hill\n", 500)
		wantInputError(t, ask{threads: 4}.stream(t.Context(), modeltest.Regression(), strings.NewReader(input), &out), "new.csv", "line 502")
		if lines := strings.Count(out.String(), "\n"); lines != 501 {
			t.Errorf("wrote %d lines, want 501", lines)
		}
	}
}

func TestEachRowIsAnsweredWhileTheInputStaysOpen(t *testing.T) {
	input, feed := io.Pipe()
	output, sink := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- ask{keep: []string{"id"}}.stream(ctx, modeltest.Regression(), input, sink) }()
	lines := bufio.NewScanner(output)
	fmt.Fprintln(feed, "id,x,z,site\nfirst,1,2,hill")
	lines.Scan()
	for _, id := range []string{"first", "second", "third"} {
		if id != "first" {
			fmt.Fprintln(feed, id+",1,2,hill")
		}
		if lines.Scan(); !strings.HasPrefix(lines.Text(), id+",") {
			t.Errorf("got %q, want the row %s", lines.Text(), id)
		}
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling a stalled stream gave %v", err)
	}
	_ = feed.Close()
}

// endless is a table that counts the rows taken from it.
type endless struct {
	rows    atomic.Int64
	pending string
}

func (e *endless) Read(out []byte) (int, error) {
	if e.pending == "" {
		e.pending = "1.5,2.25,hill\n"
		e.rows.Add(1)
	}
	n := copy(out, e.pending)
	e.pending = e.pending[n:]
	return n, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestReadingStaysJustAheadOfWriting(t *testing.T) {
	const enough, mostAhead = 100_000, 20_000 // guessing the dialect reads about 10,000 of these rows
	input := endless{pending: "x,z,site\n"}
	var written, ahead int64
	err := ask{threads: 2}.stream(t.Context(), modeltest.Regression(), &input, writerFunc(func(data []byte) (int, error) {
		written += int64(strings.Count(string(data), "\n"))
		if ahead = max(ahead, input.rows.Load()-written); written > enough {
			return 0, io.ErrClosedPipe
		}
		return len(data), nil
	}))
	if !errors.Is(err, io.ErrClosedPipe) || ahead > mostAhead {
		t.Errorf("ended with %v, and read up to %d rows ahead", err, ahead)
	}
}

func evaluate(t *testing.T, m *model.Model, input string) (predictive.Scores, string, error) {
	t.Helper()
	reader, err := table.NewReader("new.csv", strings.NewReader(input), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	evaluation, notes, err := New(m).Evaluate(t.Context(), Table{Reader: reader}, Breakdown{}, 0)
	if err != nil {
		return predictive.Scores{}, "", err
	}
	return evaluation.Scores, strings.Join(notes, "\n"), nil
}

func TestEvaluateAgreesWithPredictAcrossParts(t *testing.T) {
	m := modeltest.Numeric(600, nil, 2)
	names := make([]string, 600)
	for i := range names {
		names[i] = fmt.Sprintf("x%d", i+1)
	}
	input := []string{strings.Join(names, ",") + ",y"}
	for i := range 2 * evaluationInputs / 600 {
		input = append(input, strings.Repeat("5,", 599)+fmt.Sprintf("%d,%d", i%11, 15+i%7))
	}
	var want float64
	for _, text := range column(ask{}.rows(t, m, strings.Join(input, "\n")), "log_density") {
		want += number(t, text) / float64(len(input)-1)
	}
	scores, _, err := evaluate(t, m, strings.Join(input, "\n"))
	if err != nil || scores.Rows != len(input)-1 || math.Abs(scores.LPPD-want) > 1e-9*math.Abs(want) {
		t.Errorf("got %+v, %v; want LPPD %v", scores, err, want)
	}
}

func TestEvaluateWeighsRowsAndCountsThoseLeftOut(t *testing.T) {
	m := modeltest.Classifier("a", "b")
	want, _, _ := evaluate(t, m, "x,z,site,y\n1,2,hill,a\n1,2,hill,a\n9,4,hill,b\n")
	got, notes, err := evaluate(t, m, "x,z,site,y,w\n1,2,hill,a,2\n9,4,hill,b,1\n1,1,hill,,1\n1,1,hill,c,1\n1,1,hill,d,1\n")
	if err != nil || got.Rows != 2 || math.Abs(got.LPPD-want.LPPD)+math.Abs(got.Brier-want.Brier) > 1e-12 {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if !strings.Contains(notes, "no target: 1") || !strings.Contains(notes, "flatters the scores: 2") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestEvaluateRefusals(t *testing.T) {
	m := modeltest.Regression()
	m.Target.Transform = predictive.Log
	for want, input := range map[string]string{
		`no column "y"`:      modeltest.Table(2),
		"no row to score":    modeltest.Table(2, ""),
		`line 3, column "y"`: modeltest.Table(2, "1", "0"),
	} {
		_, _, err := evaluate(t, m, input)
		wantInputError(t, err, "new.csv", want)
	}
}

// BenchmarkCSV is the whole of predict on one thread, with three quantiles and 256 draws.
func BenchmarkCSV(b *testing.B) {
	const rows, columns = 9600, 12
	var input strings.Builder
	for i := range columns {
		fmt.Fprintf(&input, "x%d,", i+1)
	}
	input.WriteString("id")
	for row := range rows {
		input.WriteByte('\n')
		for i := range columns {
			fmt.Fprintf(&input, "%.4f,", math.Mod(float64(row*columns+i)*math.Pi, 10))
		}
		input.WriteString(strconv.Itoa(row))
	}
	for _, hidden := range [][]int{{16, 16}, {32, 32, 32}} {
		b.Run(fmt.Sprint(hidden), func(b *testing.B) {
			m := modeltest.Numeric(columns, hidden, 256)
			for b.Loop() {
				if err := (ask{threads: 1}).stream(b.Context(), m, strings.NewReader(input.String()), io.Discard); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
