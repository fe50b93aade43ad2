package serve

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/model/modeltest"
)

const unknownLength = -1

func padded(size int) string { return oneRow + strings.Repeat(" ", size-len(oneRow)) }

// crowd is requests whose bodies stall just before their end, until they are let go.
type crowd struct {
	going   chan struct{}
	clients sync.WaitGroup
	mutex   sync.Mutex
	counts  map[int]int // of answers, by status
}

func newCrowd() *crowd { return &crowd{going: make(chan struct{}), counts: map[int]int{}} }

func (c *crowd) Read([]byte) (int, error) {
	<-c.going
	return 0, io.EOF
}

func (c *crowd) send(t *testing.T, h http.Handler, n int, body string, length int) {
	for range n {
		c.clients.Go(func() {
			request, response := httptest.NewRequest("POST", "/v1/predict", io.MultiReader(strings.NewReader(body), c)), httptest.NewRecorder()
			request.ContentLength = int64(length)
			h.ServeHTTP(response, request)
			if (response.Code == http.StatusServiceUnavailable) != (response.Header().Get("Retry-After") != "") {
				t.Errorf("status %d has the headers %v", response.Code, response.Header())
			}
			c.mutex.Lock()
			defer c.mutex.Unlock()
			c.counts[response.Code]++
		})
		synctest.Wait()
	}
}

func (c *crowd) finish() map[int]int {
	close(c.going)
	c.clients.Wait()
	return c.counts
}

func TestAFloodOfLargeBodiesIsRefusedAtOnceAndSmallOnesPass(t *testing.T) {
	large := padded(7_700_000)
	for _, lengths := range [][2]int{{len(large), len(oneRow)}, {unknownLength, unknownLength}} {
		synctest.Test(t, func(t *testing.T) {
			h, c := NewHandler(predict.New(modeltest.Regression()), Options{Threads: 2}), newCrowd()
			if c.send(t, h, 32, large, lengths[0]); c.counts[503] != 30 {
				t.Errorf("before any time has passed, the answers are %v", c.counts)
			}
			c.send(t, h, 1000, oneRow, lengths[1])
			if counts := c.finish(); counts[200] != 1002 || counts[503] != 30 {
				t.Errorf("the answers are %v", counts)
			}
			if response := call(h, "POST", "/v1/predict", jsonType, large); response.Code != http.StatusOK {
				t.Errorf("after the flood, a large body gets %d", response.Code)
			}
		})
	}
}

func TestSmallBodiesAreBoundedToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, c := NewHandler(predict.New(modeltest.Regression()), Options{Threads: 2}), newCrowd()
		c.send(t, h, 40, padded(smallBody), smallBody)
		if counts := c.finish(); counts[200] != 32 || counts[503] != 8 {
			t.Errorf("the answers are %v", counts)
		}
	})
}

func TestAnswersThatAreNotTakenAreBounded(t *testing.T) {
	a := newAdmission(Options{MaxBodyBytes: DefaultMaxBodyBytes, Threads: 2})
	tickets := [4]ticket{{admission: a}, {admission: a}, {admission: a}, {admission: a}}
	for i, want := range []error{nil, nil, errBusy} {
		if err := tickets[i].holdAnswer(int(a.answerLimit)); !errors.Is(err, want) {
			t.Errorf("the largest answer number %d gets %v", i+1, err)
		}
	}
	tickets[0].release()
	if err := errors.Join(tickets[2].holdAnswer(int(a.answerLimit)), tickets[3].holdAnswer(freeAnswer)); err != nil {
		t.Error(err)
	}
}

func TestAVastLimitIsNoLimit(t *testing.T) {
	h := NewHandler(predict.New(modeltest.Regression()), Options{MaxBodyBytes: math.MaxInt64})
	if response := call(h, "POST", "/v1/predict", jsonType, padded(2*smallBody)); response.Code != http.StatusOK {
		t.Errorf("got %d %s", response.Code, response.Body)
	}
}

// Python's clients send a whole body before they read, and would otherwise see only a broken pipe.
func TestARefusalComesBeforeTheBodyAndOutlivesIt(t *testing.T) {
	h := NewHandler(predict.New(modeltest.Regression()), Options{Threads: 2})
	h.(*handler).admission.large.bodies.TryAcquire(2 * DefaultMaxBodyBytes)
	server := httptest.NewServer(h)
	defer server.Close()
	client, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = client.Close() }()
	fmt.Fprintf(client, "POST /v1/predict HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n", DefaultMaxBodyBytes)
	response, err := http.ReadResponse(bufio.NewReader(client), nil)
	if err != nil || response.StatusCode != http.StatusServiceUnavailable {
		t.Fatalf("got %v, %v", response, err)
	}
	if _, err := io.WriteString(client, padded(DefaultMaxBodyBytes)); err != nil {
		t.Errorf("the body cannot be sent: %v", err)
	}
}
