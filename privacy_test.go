package warmchain_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/random"
)

// countIn counts the values that data holds as text or as a float of either width.
func countIn(data []byte, values []float64) (count int) {
	for _, value := range values {
		if bytes.Contains(data, strconv.AppendFloat(nil, value, 'f', -1, 64)[:8]) ||
			bytes.Contains(data, binary.LittleEndian.AppendUint64(nil, math.Float64bits(value))) ||
			bytes.Contains(data, binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(value)))) {
			count++
		}
	}
	return count
}

func TestWhatPredictsHoldsNoRows(t *testing.T) {
	const rows = 1000
	rng, frame := random.New(1, "private"), warmchain.NewFrame("name", "x", "y")
	var xs, ys []float64
	for row := range rows {
		x := 500 + 50*rng.NormFloat64()
		xs, ys = append(xs, x), append(ys, 3*x+20*rng.NormFloat64())
		if err := frame.AddRow(fmt.Sprint("patient-", row), x, ys[row]); err != nil {
			t.Fatal(err)
		}
	}
	folder := filepath.Join(t.TempDir(), "run")
	model, _, err := warmchain.FitModel(t.Context(), warmchain.Options{
		Frame: frame, Target: "y", Ignore: []string{"name"}, Out: folder, Hidden: []int{4}, Trials: new(0), Candidates: 2, Chains: 2, Epochs: 5, Warmup: new(20), Draws: 8, Thin: 1,
	})
	if err != nil {
		t.Fatal(err)
	}
	if saved, err := os.ReadFile(filepath.Join(folder, "tasks", "rows.wc")); countIn(saved, ys) < rows/2 {
		t.Fatalf("the search does not find the rows where they are: %v", err)
	}
	handed := map[string]*bytes.Buffer{"model": {}, "onnx": {}}
	for format, to := range handed {
		if err := model.Export(format, warmchain.Destination{Writer: to}); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"/v1/model", "/openapi.json"} {
		response := httptest.NewRecorder()
		model.Handler(warmchain.HandlerOptions{}).ServeHTTP(response, httptest.NewRequest("GET", path, nil))
		handed[path] = response.Body
	}
	// An input's range, its middle and the knots of its curve are values of single cells.
	for name, data := range handed {
		if x, y := countIn(data.Bytes(), xs), countIn(data.Bytes(), ys); x > 20 || y > 0 || bytes.Contains(data.Bytes(), []byte("patient")) {
			t.Errorf("%s holds a name, or too many values: %d inputs and %d targets", name, x, y)
		}
	}
}
