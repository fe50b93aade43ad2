package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/fault"
)

// The pipe is how the Python package runs commands, without a new process and a new load of the model for each.
// Both sides ship together, so its messages may change in any release. Each is one line of JSON.

// pipeRequest is a command line, in which the name of one of Tables can stand for a path.
type pipeRequest struct {
	Args   []string                `json:"args"`
	Tables map[string][]pipeColumn `json:"tables"`
	// Names has the caller's words for the options that an error may name.
	Names map[fault.Option]string `json:"names"`
}

// pipeColumn has Texts, or else Numbers: float64s, little-endian.
type pipeColumn struct {
	Name    string   `json:"name"`
	Texts   []string `json:"texts"`
	Numbers []byte   `json:"numbers"`
}

// pipeReply first gives the Folder. Then for each request come any Notes, and last the Status with the Output.
type pipeReply struct {
	// Folder is for the caller's files, and goes when the pipe is closed, however the caller ends.
	Folder string `json:"folder,omitempty"`
	Note   string `json:"note,omitempty"`
	Status *int   `json:"status,omitempty"`
	Output string `json:"output"`
}

// piped is what a command finds in its context when it runs in a pipe. Elsewhere its maps are nil.
type piped struct {
	frames map[string]*warmchain.Frame
	models map[string]*warmchain.Model
	names  map[fault.Option]string
}

type pipedKey struct{}

func pipedTo(cmd *cobra.Command) piped { return pipedIn(cmd.Context()) }

func pipedIn(ctx context.Context) piped {
	found, _ := ctx.Value(pipedKey{}).(piped)
	return found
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
			return errors.Join(servePipe(cmd.Context(), cmd.InOrStdin(), json.NewEncoder(cmd.OutOrStdout()), folder), os.RemoveAll(folder))
		},
	}
}

// servePipe takes the end of its input as Ctrl-C.
func servePipe(ctx context.Context, in io.Reader, replies *json.Encoder, folder string) error {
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
			frames, err := request.frames()
			if err != nil {
				return err
			}
			var output strings.Builder
			status := run(context.WithValue(ctx, pipedKey{}, piped{frames, models, request.Names}), append([]string{}, request.Args...), strings.NewReader(""), &output, noteWriter{replies})
			_ = replies.Encode(pipeReply{Status: &status, Output: output.String()})
		}
	}
}

func (r pipeRequest) frames() (map[string]*warmchain.Frame, error) {
	frames := map[string]*warmchain.Frame{}
	for name, columns := range r.Tables {
		frames[name] = new(warmchain.Frame)
		for _, column := range columns {
			var values any = column.Texts
			if column.Texts == nil {
				numbers := make([]float64, len(column.Numbers)/8)
				if _, err := binary.Decode(column.Numbers, binary.LittleEndian, numbers); err != nil {
					return nil, fault.Input("the numbers of column %q cannot be read: %w", column.Name, err)
				}
				values = numbers
			}
			if err := frames[name].AddColumn(column.Name, values); err != nil {
				return nil, err
			}
		}
	}
	return frames, nil
}

// noteWriter sends on each line that a command writes to standard error. Commands write whole lines.
type noteWriter struct{ replies *json.Encoder }

func (w noteWriter) Write(line []byte) (int, error) {
	return len(line), w.replies.Encode(pipeReply{Note: string(bytes.TrimSuffix(line, []byte("\n")))})
}
