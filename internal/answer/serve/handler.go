// Package serve answers requests for a model's predictions over HTTP. docs/serve.md is its manual.
package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model"
)

// The default limits.
const (
	DefaultMaxBodyBytes = 8 << 20
	DefaultTimeout      = 30 * time.Second
)

const (
	jsonType   = "application/json"
	csvType    = "text/csv"
	noteHeader = "Warmchain-Note"
)

// Options sets the limits. A field that is not above zero takes the default.
type Options struct {
	MaxBodyBytes int64
	// Timeout limits the wait for a turn and the prediction, together.
	Timeout time.Duration
	// Threads is the most that one request uses. It also sets how many are worked on at once.
	Threads int
}

type handler struct {
	Options
	engine    *predict.Engine
	admission *admission
	documents map[string][]byte
}

// NewHandler returns the handler of every path.
func NewHandler(engine *predict.Engine, options Options) http.Handler {
	if options.MaxBodyBytes <= 0 {
		options.MaxBodyBytes = DefaultMaxBodyBytes
	}
	if options.Timeout <= 0 {
		options.Timeout = DefaultTimeout
	}
	options.Threads = model.Threads(options.Threads)
	return &handler{
		Options: options, engine: engine, admission: newAdmission(options),
		documents: map[string][]byte{
			"/healthz":      encode(object{"status": "ok"}),
			"/v1/model":     encode(engine.Describe()),
			"/openapi.json": encode(openAPI(engine)),
		},
	}
}

// encode is for values that JSON can always hold.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return append(data, '\n')
}

// refusal is an error with its own HTTP status.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status := http.StatusOK
	held := &ticket{admission: h.admission}
	defer held.release()
	contentType, answer, err := h.route(w, r, held)
	if err != nil {
		problem := h.explain(err)
		status, contentType, answer = problem.status, jsonType, encode(object{"error": problem.text})
		held.release()
	}
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", retryInterval)
	}
	// Many clients read nothing until they have sent all, and would see only a broken connection.
	// One that awaits 100 Continue sends nothing.
	control := http.NewResponseController(w)
	drain := errors.Is(err, errBusy) && (r.Header.Get("Expect") == "" || r.ContentLength < 0) && control.EnableFullDuplex() == nil
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(answer) // a client that has gone needs no answer
	if drain && control.Flush() == nil {
		_, _ = io.CopyN(io.Discard, r.Body, h.MaxBodyBytes+1)
	}
}

func (h *handler) route(w http.ResponseWriter, r *http.Request, held *ticket) (contentType string, answer []byte, err error) {
	document, isDocument := h.documents[r.URL.Path]
	allowed := http.MethodPost
	switch {
	case isDocument && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		return jsonType, document, nil
	case isDocument:
		allowed = "GET, HEAD"
	case r.URL.Path == forecastPath && r.Method == http.MethodGet:
		return h.forecast(r, held)
	case r.URL.Path == forecastPath:
		allowed = http.MethodGet
	case r.URL.Path != "/v1/predict" && r.URL.Path != totalPath && r.URL.Path != effectPath:
		return "", nil, refuse(http.StatusNotFound, "there is no such path: use POST /v1/predict, POST /v1/total, POST /v1/effect, GET /v1/forecast, GET /v1/model, GET /healthz or GET /openapi.json")
	case r.Method == http.MethodPost:
		return h.predict(w.Header(), r, held)
	}
	w.Header().Set("Allow", allowed)
	return "", nil, refuse(http.StatusMethodNotAllowed, "%s takes only %s", r.URL.Path, allowed)
}

func (h *handler) explain(err error) refusal {
	if known, ok := errors.AsType[refusal](err); ok {
		return known
	}
	switch {
	case fault.IsInput(err):
		return refusal{http.StatusBadRequest, fault.Spell(err, parameterOf)}
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return refusal{http.StatusServiceUnavailable,
			fmt.Sprintf("the answer was not ready within %v: send fewer rows, try again later, or raise the server's %s", h.Timeout, fault.Option("timeout"))}
	}
	return refusal{http.StatusInternalServerError, err.Error()}
}

func (h *handler) predict(header http.Header, r *http.Request, held *ticket) (contentType string, answer []byte, err error) {
	mediaType, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	answerer, sizeOf, contentType := h.answerJSON, h.sizeOfJSON, jsonType
	switch mediaType {
	case jsonType, "", "application/x-www-form-urlencoded": // the last is what curl -d says of anything
	case csvType:
		answerer, sizeOf, contentType = h.answerCSV, h.sizeOfCSV, csvType+"; charset=utf-8"
	default:
		return "", nil, refuse(http.StatusUnsupportedMediaType, "the Content-Type is %q: send %s or %s", mediaType, jsonType, csvType)
	}
	if r.URL.Path == totalPath {
		answerer, sizeOf = h.totalJSON, func(*request, int64) int64 { return 0 } // totals take their room as they grow
		if mediaType == csvType {
			answerer = h.totalCSV
		}
	}
	query := r.URL.RawQuery
	if r.URL.Path == effectPath {
		sizeOf, contentType = func(*request, int64) int64 { return 0 }, jsonType // it takes its room once it has read the rows
		if answerer, query, err = h.effectAnswerer(query, mediaType == csvType); err != nil {
			return "", nil, err
		}
	}
	request, err := parseQuery(query, mediaType == csvType)
	if err != nil {
		return "", nil, err
	}
	request.read.Encoding, request.holdAnswer = parameters["charset"], held.holdAnswer
	if request.body, err = readBody(r, held); err != nil {
		return "", nil, err
	}
	if err := held.checkAnswer(sizeOf(request, held.answerLimit)); err != nil {
		return "", nil, err
	}

	ctx, cancel := context.WithTimeout(r.Context(), h.Timeout)
	defer cancel()
	answer, err = held.inTurn(ctx, func() ([]byte, error) { return answerer(ctx, request) })
	addNotes(header, request.notes)
	return contentType, answer, err
}

// addNotes passes on what predict would print, in ASCII, and within the 4 KB that a proxy allows for headers.
func addNotes(header http.Header, notes []string) {
	room := 3000
	for _, note := range notes {
		quoted := fmt.Sprintf("%+.500q", note)
		if room -= len(noteHeader) + len(quoted); room < 0 {
			header.Add(noteHeader, `"there are more notes: run warmchain predict to see them"`)
			return
		}
		header.Add(noteHeader, quoted)
	}
}

// readBody takes in no byte that it has no room for.
func readBody(r *http.Request, held *ticket) ([]byte, error) {
	known := max(r.ContentLength, 0)
	if err := held.holdBody(known, true); err != nil {
		return nil, err
	}
	body := checkedBuffer{make([]byte, 0, min(known, DefaultMaxBodyBytes)), func(size int) error {
		return held.holdBody(max(int64(size), known), int64(size) <= known)
	}}
	_, err := io.CopyBuffer(&body, r.Body, make([]byte, leastCharge))
	outer, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch _, refused := errors.AsType[refusal](err); {
	case refused:
		return nil, err
	case tooLarge: // by a limit that a Go program has put around the handler
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is over %d bytes: send fewer rows at a time", outer.Limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "the body did not arrive in time")
	case err != nil:
		return nil, fault.Input("the body could not be read: %w", err)
	case bytes.HasPrefix(body.data, []byte("\x1f\x8b")): // the table reader would unpack it, past the limit
		return nil, refuse(http.StatusUnsupportedMediaType, "the body is compressed: send it as it is")
	}
	return body.data, nil
}
