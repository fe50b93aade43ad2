package serve

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func TestTotalsAreTheSameInJSONAndCSV(t *testing.T) {
	for _, m := range []*model.Model{modeltest.Regression(), modeltest.Classifier("a", "b")} {
		h := NewHandler(predict.New(m), Options{})
		want, err := csv.NewReader(call(h, "POST", "/v1/total?by=w&above=1", csvType, "x,z,site,w\n1,2,hill,10\n3,4,hill,9\n5,6,hill,10\n").Body).ReadAll()
		got := decode[struct{ Totals []object }](t, call(h, "POST", totalPath, jsonType, `{"by": "w", "above": [1], "rows": [
			{"x": 1, "z": 2, "site": "hill", "w": 10}, {"x": 3, "z": 4, "site": "hill", "w": 9}, {"x": 5, "z": 6, "site": "hill", "w": 10}]}`)).Totals
		if err != nil || len(got) != 2*m.Outputs() || len(want) != 1+len(got) || want[1][0] != "9" {
			t.Fatalf("JSON has %v, and CSV %v, %v", got, want, err)
		}
		for row, total := range got {
			for i, name := range want[0] {
				if fmt.Sprint(total[name]) != want[row+1][i] {
					t.Errorf("total %d has %s = %v in JSON and %q in CSV", row+1, name, total[name], want[row+1][i])
				}
			}
		}
	}
}

func TestTotalsAndForecastsRefuseWhatTheyCannotGive(t *testing.T) {
	h := NewHandler(predict.New(modeltest.Regression()), Options{})
	for _, c := range []struct{ method, target, phrase string }{
		{"POST", "/v1/total?simulate=3", "simulate is about single rows"},
		{"POST", "/v1/total?by=region", "row 1: there is no column"},
		{"POST", "/v1/predict?by=site", "by goes with /v1/total"},
		{"GET", "/v1/forecast", "horizon is"},
		{"GET", "/v1/forecast?horizon=3", "no time"},
	} {
		if response := call(h, c.method, c.target, jsonType, oneRow); response.Code != http.StatusBadRequest || !strings.Contains(response.Body.String(), c.phrase) {
			t.Errorf("%s: %d %s", c.target, response.Code, response.Body)
		}
	}
}
