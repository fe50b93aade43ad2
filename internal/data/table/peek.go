package table

import (
	"bytes"
	"errors"
	"io"
	"time"
)

const (
	sampleBytes = 128 << 10
	sampleLines = 20
	// patience is how long a silent pipe may hold up the rows that it has already sent.
	patience = 300 * time.Millisecond
)

type readResult struct {
	data []byte
	err  error
}

// peeker lets the start of a stream be studied and then read again.
type peeker struct {
	input   io.Reader
	head    []byte
	pending chan readResult // a read that peek stopped waiting for
	err     error
}

// peek reads the start of input. If input may stall, a header and a row are enough once it does.
func peek(input io.Reader, mayStall bool) *peeker {
	p := &peeker{input: input}
	for want := sampleBytes; p.err == nil; {
		lines := max(bytes.Count(p.head, []byte{'\n'}), bytes.Count(p.head, []byte{'\r'}))
		if len(p.head) == want {
			if lines >= sampleLines || want >= 2*maxRowBytes {
				break
			}
			want *= 2
		}
		var timeout <-chan time.Time
		if mayStall && lines >= 2 {
			timeout = time.After(patience)
		}
		results, buffer := make(chan readResult, 1), make([]byte, min(want-len(p.head), 32<<10))
		go func() {
			n, err := input.Read(buffer)
			results <- readResult{buffer[:n], err}
		}()
		select {
		case result := <-results:
			p.head, p.err = append(p.head, result.data...), result.err
		case <-timeout:
			p.pending = results
			return p
		}
	}
	return p
}

// complete reports whether head is all that there is.
func (p *peeker) complete() bool { return errors.Is(p.err, io.EOF) }

func (p *peeker) Read(out []byte) (int, error) {
	if len(p.head) == 0 && p.pending != nil {
		result := <-p.pending
		p.head, p.err, p.pending = result.data, result.err, nil
	}
	if len(p.head) > 0 {
		n := copy(out, p.head)
		p.head = p.head[n:]
		return n, nil
	}
	if p.err != nil {
		return 0, p.err
	}
	return p.input.Read(out)
}
