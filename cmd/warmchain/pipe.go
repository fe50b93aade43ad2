package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/fault"
)

// The pipe is how the Python package runs commands, without a new process and a new load of the model for each.
// Both sides ship together, so its messages may change in any release. Each is one line of JSON.

// pipeRequest is a command line, in which the name of one of Tables can stand for a path.
type pipeRequest struct {
	Args []string `json:"args"`
	// Tables are Parquet files.
	Tables map[string][]byte `json:"tables"`
	// Describe, in place of a command line, is the path of a model whose description is wanted.
	Describe string `json:"describe"`
	// Names has the caller's words for the options that an error may name.
	Names map[fault.Option]string `json:"names"`
}

// pipeReply first gives the Folder. Then for each request come any Notes and empty heartbeats, and last the Status with the Output.
type pipeReply struct {
	// Folder is for the caller's files, and goes when the pipe is closed, however the caller ends.
	Folder string `json:"folder,omitempty"`
	Note   string `json:"note,omitempty"`
	Status *int   `json:"status,omitempty"`
	Output string `json:"output"`
}

// piped is what a command finds in its context when it runs in a pipe. Elsewhere its maps are nil.
type piped struct {
	tables map[string][]byte
	models map[string]*warmchain.Model
	names  map[fault.Option]string
}

type pipedKey struct{}

func pipedTo(cmd *cobra.Command) piped { return pipedIn(cmd.Context()) }

func pipedIn(ctx context.Context) piped {
	found, _ := ctx.Value(pipedKey{}).(piped)
	return found
}

// table is nil unless the name is that of a table that came with the request.
func (p piped) table(name string) io.Reader {
	if file, ok := p.tables[name]; ok {
		return bytes.NewReader(file)
	}
	return nil
}

// open loads each model of a pipe once.
func (p piped) open(path string) (model *warmchain.Model, err error) {
	if model = p.models[path]; model == nil {
		if model, err = warmchain.Open(path); p.models != nil {
			p.models[path] = model
		}
	}
	return model, err
}

func newPipeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "pipe",
		Short:   "Run the commands that arrive as JSON on standard input, for the Python package",
		Example: `  (echo '{"args": ["--version"]}'; sleep 1) | warmchain pipe`,
		Hidden:  true,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := os.MkdirTemp("", "warmchain-")
			if err != nil {
				return err
			}
			// A fit whose caller has gone must live to save itself.
			signal.Ignore(syscall.SIGPIPE)
			return errors.Join(servePipe(cmd.Context(), cmd.InOrStdin(), &replyWriter{encoder: json.NewEncoder(cmd.OutOrStdout())}, folder), os.RemoveAll(folder))
		},
	}
}

// servePipe takes the end of its input as Ctrl-C.
func servePipe(ctx context.Context, in io.Reader, replies *replyWriter, folder string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	requests := make(chan pipeRequest)
	go func() {
		defer cancel()
		for decoder := json.NewDecoder(in); ; {
			var request pipeRequest
			if decoder.Decode(&request) != nil {
				return
			}
			select {
			case requests <- request:
			case <-ctx.Done():
				return
			}
		}
	}()
	// A reply fails only when the caller has gone, which ends the input too.
	_ = replies.Encode(pipeReply{Folder: folder})
	models := map[string]*warmchain.Model{}
	for {
		select {
		case <-ctx.Done():
			return nil
		case request := <-requests:
			_ = replies.Encode(piped{request.Tables, models, request.Names}.answer(ctx, request, replies))
		}
	}
}

// heartbeat is the longest that a caller waits for a line. On Windows, Python takes no Ctrl-C until its read returns.
const heartbeat = 200 * time.Millisecond

func (p piped) answer(ctx context.Context, request pipeRequest, replies *replyWriter) pipeReply {
	var output strings.Builder
	done := make(chan int)
	go func() {
		if request.Describe != "" {
			done <- p.describe(request.Describe, &output, replies)
			return
		}
		done <- run(context.WithValue(ctx, pipedKey{}, p), append([]string{}, request.Args...), strings.NewReader(""), &output, replies)
	}()
	for {
		select {
		case status := <-done:
			return pipeReply{Status: &status, Output: output.String()}
		case <-time.After(heartbeat):
			_ = replies.Encode(pipeReply{})
		}
	}
}

func (p piped) describe(path string, stdout, stderr io.Writer) (status int) {
	model, err := p.open(path)
	if err == nil {
		err = json.NewEncoder(stdout).Encode(model.Describe())
	}
	if err != nil {
		fmt.Fprintln(stderr, "warmchain:", err)
		return exitFailure
	}
	return exitDone
}

// replyWriter is safe for concurrent use.
type replyWriter struct {
	mu      sync.Mutex
	encoder *json.Encoder
}

func (w *replyWriter) Encode(reply pipeReply) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.encoder.Encode(reply)
}

// Write sends on a line that a command writes to standard error. Commands write whole lines.
func (w *replyWriter) Write(line []byte) (int, error) {
	return len(line), w.Encode(pipeReply{Note: string(bytes.TrimSuffix(line, []byte("\n")))})
}
