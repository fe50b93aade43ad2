package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func TestServeMatchesPredictAndStopsCleanly(t *testing.T) {
	model, table := modeltest.Save(t, modeltest.Regression()), modeltest.Table(200, "20")
	ctx, stop := context.WithCancel(t.Context())
	said, stderr := io.Pipe()
	status := make(chan int, 1)
	go func() { status <- run(ctx, []string{"serve", model, "--addr", "127.0.0.1:0"}, nil, io.Discard, stderr) }()
	line, _ := bufio.NewReader(said).ReadString('\n')
	_ = said.Close()
	_, addr, _ := strings.Cut(strings.TrimSpace(line), "http://")

	response, err := http.Post("http://"+addr+"/v1/predict?keep=id", "text/csv", strings.NewReader(table))
	if err != nil {
		t.Fatal(line, err)
	}
	got, _ := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if want := execute(t, table, "predict", model, "-", "--keep", "id").stdout; string(got) != want || want == "" {
		t.Errorf("served %.200q, and predicted %.200q", got, want)
	}
	refuse(t, []string{"serve", model, "--addr", addr}, "another --addr")
	stop()
	if got := <-status; got != exitDone {
		t.Errorf("exited %d", got)
	}
}

func TestServeRefusals(t *testing.T) {
	model := modeltest.Save(t, modeltest.Regression())
	refuse(t, []string{"serve", model, "--addr", "8080"}, "127.0.0.1:8080")
	refuse(t, []string{"serve", model, "--addr", "127.0.0.1:0", "--timeout", "0s"}, "above 0")
	refuse(t, []string{"serve", model + "x", "--addr", "127.0.0.1:0"}, "model.wcmx")
}
