// Command serveload measures the server of a model: latency for one client, then throughput,
// latency and memory under many. Each request is one row of JSON, and each answer is checked.
//
//	go run ./bench/speed/serveload MODEL
//
// It starts its own server on loopback, in this process, so the clients share its cores and memory.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/answer/serve"
	"github.com/warmchain/warmchain/internal/base/random"
)

const distinctRows = 256

func main() {
	clients := flag.Int("clients", 64, "concurrent clients")
	duration := flag.Duration("duration", 30*time.Second, "length of the concurrent phase")
	flag.Parse()
	if flag.NArg() != 1 || *clients < 1 || *duration <= 0 {
		fmt.Fprintln(os.Stderr, "usage: serveload [-clients 64] [-duration 30s] MODEL")
		os.Exit(2)
	}
	if err := measure(os.Stdout, flag.Arg(0), *clients, *duration); err != nil {
		fmt.Fprintln(os.Stderr, "serveload:", err)
		os.Exit(1)
	}
}

func measure(out io.Writer, path string, clients int, duration time.Duration) (err error) {
	model, err := warmchain.Open(path)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	var server errgroup.Group
	server.Go(func() error {
		return serve.Run(ctx, listener, model.Handler(warmchain.HandlerOptions{}), serve.DefaultTimeout)
	})
	l := &load{
		url:    "http://" + listener.Addr().String() + "/v1/predict",
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}},
	}
	defer func() {
		l.client.CloseIdleConnections()
		stop()
		err = errors.Join(err, server.Wait())
	}()

	about := model.Describe()
	if err := l.prepare(about); err != nil {
		return err
	}
	fmt.Fprintf(out, "%d columns, hidden %v, %d draws, %d cores\n\n", len(about.Columns), about.Hidden, about.Draws, runtime.GOMAXPROCS(0))
	fmt.Fprintln(out, "| Clients | Requests | Per second | p50, ms | p99, ms | Memory at each third, MB |\n|---|---|---|---|---|---|")
	if err := l.phase(out, 1, duration/6); err != nil {
		return err
	}
	return l.phase(out, clients, duration)
}

// load holds the requests to send, and the answer that each got from the idle server.
type load struct {
	url             string
	client          *http.Client
	bodies, answers [][]byte
}

func (l *load) prepare(about warmchain.Description) error {
	rng := random.New(1, "serveload")
	for range distinctRows {
		body, err := json.Marshal(map[string]any{"rows": []warmchain.Row{randomRow(about, rng)}})
		if err != nil {
			return err
		}
		answer, err := l.post(body)
		if err != nil {
			return err
		}
		l.bodies, l.answers = append(l.bodies, body), append(l.answers, answer)
	}
	return nil
}

func randomRow(about warmchain.Description, rng *rand.Rand) warmchain.Row {
	row := warmchain.Row{}
	for _, column := range about.Columns {
		switch {
		case column.Min != nil:
			row[column.Name] = *column.Min + rng.Float64()*(*column.Max-*column.Min)
		case len(column.Levels) > 0:
			row[column.Name] = column.Levels[rng.IntN(len(column.Levels))]
		default:
			row[column.Name] = column.Example
		}
	}
	return row
}

func (l *load) post(body []byte) ([]byte, error) {
	response, err := l.client.Post(l.url, "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("status %d: %s", response.StatusCode, answer)
	}
	return answer, err
}

// phase prints one row of the table. Any failed or changed answer is an error.
func (l *load) phase(out io.Writer, clients int, duration time.Duration) error {
	var latencies histogram
	var group errgroup.Group
	started := time.Now()
	for client := range clients {
		group.Go(func() error {
			for i := client; i == client || time.Since(started) < duration; i++ {
				sent := time.Now()
				answer, err := l.post(l.bodies[i%distinctRows])
				if err != nil {
					return err
				}
				latencies.add(time.Since(sent))
				if want := l.answers[i%distinctRows]; !bytes.Equal(answer, want) {
					return fmt.Errorf("the answer %s became %s", want, answer)
				}
			}
			return nil
		})
	}
	var memory [3]float64
	for i := range memory {
		time.Sleep(duration / time.Duration(len(memory)))
		memory[i] = megabytesHeld()
	}
	if err := group.Wait(); err != nil {
		return err
	}
	requests := latencies.total.Load()
	fmt.Fprintf(out, "| %d | %d | %.0f | %.2f | %.2f | %.0f, %.0f, %.0f |\n", clients, requests, float64(requests)/time.Since(started).Seconds(),
		latencies.milliseconds(0.5), latencies.milliseconds(0.99), memory[0], memory[1], memory[2])
	return nil
}

// megabytesHeld is what the Go runtime has from the system and has not given back.
func megabytesHeld() float64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.Sys-stats.HeapReleased) / 1e6
}
