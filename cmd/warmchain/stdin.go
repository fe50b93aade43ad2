package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"
)

func standardInput(cmd *cobra.Command) io.Reader {
	return &interruptibleReader{ctx: cmd.Context(), source: cmd.InOrStdin()}
}

// interruptibleReader lets Ctrl-C end a wait for standard input, whose reads cannot be cancelled.
type interruptibleReader struct {
	ctx    context.Context
	source io.Reader
	// buffer takes each read, since one that is abandoned must not write to the caller's later.
	buffer []byte
}

func (r *interruptibleReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	if len(r.buffer) < len(p) {
		r.buffer = make([]byte, len(p))
	}
	var n int
	buffer, done := r.buffer[:len(p)], make(chan error, 1)
	go func() {
		var err error
		n, err = r.source.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, buffer[:n]), err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
