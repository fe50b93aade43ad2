package serve

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func TestAVastAnswerIsRefusedBeforeAnyWork(t *testing.T) {
	var levels []string
	for i := range 999 {
		levels = append(levels, fmt.Sprint(float64(i+1)/1000))
	}
	list, rows := strings.Join(levels, ","), `"rows": [{"x": "}]\"["}`+strings.Repeat(`,{"x": 1}`, 20_000)+"]"
	// With no time for work, whatever is not refused for its size gets a 503.
	h := NewHandler(predict.New(modeltest.Regression()), Options{Timeout: time.Nanosecond})
	for _, c := range []struct {
		status                   int
		query, contentType, body string
	}{
		{http.StatusRequestEntityTooLarge, "quantiles=" + list, csvType, modeltest.Table(20_000)},
		{http.StatusRequestEntityTooLarge, "simulate=1000", csvType, strings.ReplaceAll(modeltest.Table(20_000), "\n", "\r")},
		{http.StatusRequestEntityTooLarge, "quantiles=" + list, jsonType, "{" + rows + "}"},
		{http.StatusRequestEntityTooLarge, "", jsonType, "\ufeff{" + rows + `, "quantiles": [` + list + "]}"},
		{http.StatusServiceUnavailable, "quantiles=" + list, jsonType, "{" + rows + `, "quantiles": [0.5]}`},
		{http.StatusServiceUnavailable, "quantiles=" + list, csvType, modeltest.Table(5) + strings.Repeat("\n", 20_000)},
	} {
		if response := call(h, "POST", "/v1/predict?"+c.query, c.contentType, c.body); response.Code != c.status {
			t.Errorf("%.20s %.40q: got %d %.100s, want %d", c.query, c.body, response.Code, response.Body, c.status)
		}
	}
}

func FuzzWithoutRowsAgreesWithADecoder(f *testing.F) {
	for _, seed := range []string{oneRow, `{"rows":[{"a":{"b":[{}]}},{"\\":"\"{"}],"above":[1,2]}`, `{"rows":[]}`, `]]{"\`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		outline, count := withoutRows(body)
		whole, skimmed := request{body: body}, request{body: outline}
		if whole.decodeJSON() != nil {
			return
		}
		rows := len(slices.DeleteFunc(whole.Rows, func(row map[string]any) bool { return row == nil }))
		if err := skimmed.decodeJSON(); err != nil || count < rows || !reflect.DeepEqual(skimmed.Asked, whole.Asked) {
			t.Errorf("%q has %d rows, but is skimmed as %d and %q: %v", body, rows, count, outline, err)
		}
	})
}
