package serve

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/modeltest"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

const oneRow = `{"rows": [{"x": 1.5, "z": 2, "site": "hill"}]}`

func call(h http.Handler, method, target, contentType, body string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	h.ServeHTTP(response, request)
	return response
}

func decode[T any](t *testing.T, response *httptest.ResponseRecorder) (value T) {
	t.Helper()
	decoder := json.NewDecoder(response.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil || response.Header().Get("Content-Type") != jsonType {
		t.Fatalf("status %d, headers %v: %v", response.Code, response.Header(), err)
	}
	return value
}

type predictions struct{ Predictions []object }

func TestJSONHasTheNamesAndDigitsOfCSV(t *testing.T) {
	undefined := modeltest.Regression()
	undefined.Spec.Likelihood, undefined.Spec.DF, undefined.Target.Transform = mlp.StudentT, 4, predictive.Log
	for _, m := range []*model.Model{modeltest.Regression(), modeltest.Classifier("1", `two "2"`), undefined} {
		h := NewHandler(predict.New(m), Options{})
		query, fields := "above=0,20.5", `"above": [0, 20.5]`
		if len(m.Schema.Classes) > 0 {
			query, fields = "threshold=0.01", `"threshold": 0.01`
		}
		asCSV := call(h, "POST", "/v1/predict?quantiles=0.1,0.975&samples=2&simulate=3&seed=7&"+query, "text/csv; charset=utf-8", "x;z;site;y\n1,234;2;hill;1\n;1e9;sea;\n0,5;1;hill;1\n")
		want, err := csv.NewReader(asCSV.Body).ReadAll()
		if err != nil || len(want) != 4 || !strings.HasPrefix(asCSV.Header().Get("Content-Type"), csvType) {
			t.Fatalf("the CSV answer is %q, %v", want, err)
		}
		got := decode[predictions](t, call(h, "POST", "/v1/predict", jsonType, `{"quantiles": [0.1, 0.975], "samples": 2, "simulate": 3, "seed": 7, `+fields+`, "rows": [
			{"x": 1.234, "z": 2, "site": "hill", "y": 1}, {"X": null, "z": 1e9, "site": "sea", "y": null, "tags": [1]},
			{"x": "0.5", "z": 1, "site": "hill", "y": 1}]}`)).Predictions
		if len(got) != 3 {
			t.Fatalf("got %v", got)
		}
		for row, prediction := range got {
			for i, name := range want[0] {
				value, present := prediction[name]
				text := strings.NewReplacer("<nil>", "", "[", "", "]", "").Replace(fmt.Sprint(value))
				if name == "flags" {
					text = strings.ReplaceAll(text, " ", ";")
				}
				if !present || text != want[row+1][i] || len(prediction) != len(want[0]) {
					t.Errorf("row %d has %s = %v in JSON and %q in CSV", row+1, name, value, want[row+1][i])
				}
			}
		}
	}
}

func TestMistakesGetClearStatuses(t *testing.T) {
	h := NewHandler(predict.New(modeltest.Regression()), Options{MaxBodyBytes: 200_000})
	levels := make([]string, 999)
	for i := range levels {
		levels[i] = fmt.Sprint(float64(i+1) / 1000)
	}
	for _, c := range []struct {
		status                               int
		method, path, contentType, body, say string
	}{
		{404, "GET", "/predict", "", "", "/v1/predict"},
		{405, "GET", "/v1/predict", "", "", "POST"},
		{405, "POST", "/healthz", "", "", "GET"},
		{415, "POST", "/v1/predict", "text/xml", "<a/>", "text/csv"},
		{415, "POST", "/v1/predict", csvType, "\x1f\x8b\x08", "compressed"},
		{413, "POST", "/v1/predict", jsonType, strings.Repeat(" ", 200_001), "--max-body-bytes"},
		{413, "POST", "/v1/predict?quantiles=" + strings.Join(levels, ","), jsonType, `{"rows":[{}` + strings.Repeat(",{}", 9000) + "]}", "fewer rows"},
		{400, "POST", "/v1/predict", jsonType, "", "empty"},
		{400, "POST", "/v1/predict", jsonType, `{"rows": [`, "not the JSON expected"},
		{400, "POST", "/v1/predict", jsonType, `{}`, "no rows"},
		{400, "POST", "/v1/predict", jsonType, `{"row": []}`, `"row"`},
		{400, "POST", "/v1/predict", jsonType, `[{"x": 1}]`, "JSON array"},
		{400, "POST", "/v1/predict", jsonType, oneRow + oneRow, "goes on"},
		{400, "POST", "/v1/predict", jsonType, `{"rows": [{"x": 1, "site": "hill"}]}`, `row 1 has no column "z"`},
		{400, "POST", "/v1/predict", jsonType, `{"rows": [null]}`, `row 1 has no column "x"`},
		{400, "POST", "/v1/predict", jsonType, `{"rows": [{"x": [1], "z": 1, "site": "hill"}]}`, `row 1: column "x"`},
		{400, "POST", "/v1/predict", jsonType, `{"rows": [{"x": 1, "z": 1, "site": "a"}, {"x": "big", "z": 1, "site": "a"}]}`, `row 2, column "x"`},
		{400, "POST", "/v1/predict?quantiles=5", jsonType, oneRow, "between 0 and 1"},
		{400, "POST", "/v1/predict?samples=many", jsonType, oneRow, "whole number"},
		{400, "POST", "/v1/predict?threshold=0.2", jsonType, oneRow, "use above"},
		{400, "POST", "/v1/predict?simulate=100001", jsonType, oneRow, "simulate is 100001"},
		{400, "POST", "/v1/predict?seed=-1", jsonType, oneRow, "not negative"},
		{413, "POST", "/v1/predict?simulate=100000", jsonType, `{"rows":[{}` + strings.Repeat(",{}", 99) + "]}", "fewer rows"},
		{400, "POST", "/v1/predict?keep=id", jsonType, oneRow, "text/csv body"},
		{400, "POST", "/v1/predict?keep=name", csvType, modeltest.Table(1), `no column "name"`},
		{400, "POST", "/v1/predict", csvType, modeltest.Table(300) + "1,big,1,hill\n", "line 302"},
		{400, "POST", "/v1/predict", csvType, "", "empty"},
	} {
		response := call(h, c.method, c.path, c.contentType, c.body)
		if said := decode[map[string]string](t, response)["error"]; response.Code != c.status || !strings.Contains(said, c.say) {
			t.Errorf("%s %.40s %.60q: got %d %q, want %d with %q", c.method, c.path, c.body, response.Code, said, c.status, c.say)
		}
	}

	// A chunked body has no length to refuse in advance.
	request, response := httptest.NewRequest("POST", "/v1/predict", io.MultiReader(strings.NewReader(strings.Repeat(" ", 200_001)))), httptest.NewRecorder()
	if h.ServeHTTP(response, request); response.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("a long chunked body got %d", response.Code)
	}
}

func TestNotesOnACSVBodyComeAsHeaders(t *testing.T) {
	response := call(NewHandler(predict.New(modeltest.Regression()), Options{}), "POST", "/v1/predict", csvType, "x,z,site\n1,2,sea\n")
	if notes := response.Header().Values(noteHeader); !strings.Contains(fmt.Sprint(notes), "flag") {
		t.Errorf("a new level gives %d with the notes %q", response.Code, notes)
	}
	header := http.Header{}
	addNotes(header, slices.Repeat([]string{"é\r\n" + strings.Repeat("long ", 999)}, 99))
	if notes := fmt.Sprint(header); len(notes) > 3200 || !strings.Contains(notes, `"\u00e9\r\nlong`) || !strings.Contains(notes, "more notes") {
		t.Errorf("long notes give %s", notes)
	}
}

func TestARequestPastTheTimeoutGets503(t *testing.T) {
	h := NewHandler(predict.New(modeltest.Regression()), Options{Timeout: time.Nanosecond})
	for contentType, body := range map[string]string{jsonType: oneRow, csvType: modeltest.Table(500)} {
		if response := call(h, "POST", "/v1/predict", contentType, body); response.Code != http.StatusServiceUnavailable {
			t.Errorf("%s: got %d %s", contentType, response.Code, response.Body)
		}
	}
}

func TestTheDescriptionsFitTheServer(t *testing.T) {
	h := NewHandler(predict.New(modeltest.Classifier("a", "b")), Options{})
	about := decode[predict.Description](t, call(h, "GET", "/v1/model", "", ""))
	if len(about.Columns) != 3 || about.Columns[2].Levels[1] != "Port, east" || about.Draws != 12 || about.Chains != 2 {
		t.Errorf("the model is described as %+v", about)
	}
	api := decode[struct {
		Paths map[string]map[string]struct {
			RequestBody struct {
				Content map[string]struct{ Example json.RawMessage }
			}
		}
		Components struct {
			Schemas map[string]struct{ Properties object }
		}
	}](t, call(h, "GET", "/openapi.json", "", ""))
	for path, methods := range api.Paths {
		for method, operation := range methods {
			response := call(h, strings.ToUpper(method), path, jsonType, string(operation.RequestBody.Content[jsonType].Example))
			if response.Code != http.StatusOK {
				t.Errorf("%s %s: %d %s", method, path, response.Code, response.Body)
			}
		}
	}
	for name := range decode[predictions](t, call(h, "POST", "/v1/predict", "", oneRow)).Predictions[0] {
		if api.Components.Schemas["Prediction"].Properties[name] == nil || len(api.Paths) != 5 {
			t.Errorf("%s is not described, among %d paths", name, len(api.Paths))
		}
	}
}

func TestConcurrentClientsGetTheirOwnAnswers(t *testing.T) {
	h := NewHandler(predict.New(modeltest.Regression()), Options{})
	var clients sync.WaitGroup
	for client := range 64 {
		contentType, body := jsonType, fmt.Sprintf(`{"rows": [{"x": %d, "z": 2, "site": "hill", "note%d": 1}]}`, client, client%3)
		if client%2 == 0 {
			contentType, body = csvType, modeltest.Table(1+3*client)
		}
		want := call(h, "POST", "/v1/predict", contentType, body).Body.String()
		clients.Go(func() {
			for range 10 {
				if got := call(h, "POST", "/v1/predict", contentType, body); got.Code != http.StatusOK || got.Body.String() != want {
					t.Errorf("client %d got %d %.200s", client, got.Code, got.Body)
				}
			}
		})
	}
	clients.Wait()
}

// start runs a server on loopback, and sends it a request that lacks its last byte.
func start(ctx context.Context, t *testing.T, timeout time.Duration) (client net.Conn, ended chan error) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	h, entered, ended := NewHandler(predict.New(modeltest.Regression()), Options{}), make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- Run(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			close(entered)
			h.ServeHTTP(w, r)
		}), timeout)
	}()
	if client, err = net.Dial("tcp", listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	fmt.Fprintf(client, "POST /v1/predict HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n%s", len(oneRow)+1, oneRow)
	<-entered
	return client, ended
}

func TestStoppingFinishesTheRequestInHand(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	client, ended := start(ctx, t, time.Minute)
	stop()
	select {
	case err := <-ended:
		t.Fatalf("the server ended with a request in hand: %v", err)
	case <-time.After(100 * time.Millisecond):
	}
	fmt.Fprint(client, " ")
	answer, _ := io.ReadAll(client)
	if err := <-ended; err != nil || !strings.Contains(string(answer), `{"predictions":[{"mean":`) {
		t.Errorf("the server ended with %v, and answered %q", err, answer)
	}
}

func TestAStalledBodyGets408(t *testing.T) {
	client, _ := start(t.Context(), t, time.Second)
	if answer, _ := io.ReadAll(client); !strings.HasPrefix(string(answer), "HTTP/1.1 408") {
		t.Errorf("answered %q", answer)
	}
}

func FuzzPredict(f *testing.F) {
	f.Add(oneRow, "samples=2", false)
	f.Add(modeltest.Table(2, "3"), "keep=id&quantiles=0.3", true)
	h := NewHandler(predict.New(modeltest.Regression()), Options{})
	f.Fuzz(func(t *testing.T, body, query string, isCSV bool) {
		request, response := httptest.NewRequest("POST", "/v1/predict", strings.NewReader(body)), httptest.NewRecorder()
		if request.URL.RawQuery = query; isCSV {
			request.Header.Set("Content-Type", csvType)
		}
		h.ServeHTTP(response, request)
		if response.Code >= 500 || (!isCSV || response.Code != http.StatusOK) && !json.Valid(response.Body.Bytes()) {
			t.Fatalf("%d %s", response.Code, response.Body)
		}
	})
}

// BenchmarkOneRow is the handler's share of a request, without the network.
func BenchmarkOneRow(b *testing.B) {
	h := NewHandler(predict.New(modeltest.Numeric(2, []int{32, 32, 32}, 256)), Options{})
	for b.Loop() {
		if response := call(h, "POST", "/v1/predict", jsonType, `{"rows": [{"x1": 1.5, "x2": 2}]}`); response.Code != http.StatusOK {
			b.Fatal(response.Body)
		}
	}
}
