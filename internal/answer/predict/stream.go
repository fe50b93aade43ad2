package predict

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/model"
)

const (
	// A batch closes at model.BlockRows rows, or at about this many bytes in and out.
	batchBytes     = 1 << 20
	bytesPerField  = 16
	bytesPerNumber = 20
	oddRowsNamed   = 5
	// patience is how long a part-filled batch waits for a slow input, and an ending stream for a stalled one.
	patience = 50 * time.Millisecond
)

// Table is an open table, which the method that takes it closes.
type Table struct {
	*table.Reader
	// DateOrder is "dmy" or "mdy" for dates that could be either. By default, training's order holds.
	DateOrder string
}

func (e *Engine) encoder(t Table) (*dataset.Encoder, error) { return t.encoder(e.model.Schema) }

func (t Table) encoder(schema *dataset.Schema) (*dataset.Encoder, error) {
	return t.encoderBy(schema.EncoderFor)
}

func (t Table) encoderBy(open func(*table.Reader, string) (*dataset.Encoder, error)) (*dataset.Encoder, error) {
	if t.DateOrder != "" && t.DateOrder != "dmy" && t.DateOrder != "mdy" {
		return nil, fault.Input("{date-order} %q is not known: use dmy (day first) or mdy (month first)", t.DateOrder)
	}
	encoder, err := open(t.Reader, t.DateOrder)
	if err == nil {
		t.Need(encoder.Scores)
	}
	return encoder, err
}

// batch is some consecutive rows on their way through a stream.
type batch struct {
	records []table.Record
	size    int
	csv     []byte
	flagged int
	first   int // the place of its first row in the table
	odd     []oddRow
	err     error // comes after the rows in csv
	done    chan struct{}
}

// oddRow is a row of units or totals, which gets a prediction so that the others keep their places.
type oddRow struct {
	line  int
	holds string
}

// stream reads on one goroutine, predicts on several, and writes batches in the order they were read.
// Both channels are bounded, so memory does not grow with the table or with a slow consumer.
type stream struct {
	engine         *Engine
	encoder        *dataset.Encoder
	format         *csvFormat
	work, inOrder  chan *batch
	recycledOutput sync.Pool

	rows, flagged int      // the writer's counts
	odd           []oddRow // the first few

	mu      sync.Mutex
	filling *batch
	ended   bool
}

// WriteCSV writes one row of predictions for each row of t, and returns notes for the user.
// At a bad row it stops, having written the rows before it.
func (e *Engine) WriteCSV(ctx context.Context, out io.Writer, t Table, layout *Layout, keep []string, threads int) (notes []string, err error) {
	threads = model.Threads(threads)
	s := &stream{engine: e, work: make(chan *batch, threads), inOrder: make(chan *batch, 4*threads)}
	if s.encoder, err = e.encoder(t); err == nil {
		s.format, err = newCSVFormat(layout, t.Reader, keep, s.encoder.HasTarget())
	}
	if err != nil {
		_ = t.Close()
		return nil, err
	}
	t.Need(func(at int) bool { return s.encoder.GivesFeatures(at) || slices.Contains(s.format.kept, at) })

	ctx, cancel := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	for range threads {
		helpers.Go(func() { s.predict(ctx) })
	}
	helpers.Go(func() { s.flushWhenStalled(ctx) })
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		s.read(ctx, t.Reader)
		_ = t.Close()
	}()
	err = s.write(ctx, out)
	cancel()
	helpers.Wait()
	if err != nil {
		select { // a read of a pipe cannot be interrupted
		case <-closed:
		case <-time.After(patience):
		}
		return nil, err
	}
	<-closed
	return s.notes(t), nil
}

func (s *stream) notes(t Table) []string {
	warnings := append(t.Warnings(), s.encoder.Warnings()...)
	for _, row := range s.odd {
		warnings = append(warnings, fmt.Sprintf("%s: line %d looks like a row of %s, so its prediction means nothing: it has the flag %[3]s_row",
			t.Name(), row.line, row.holds))
	}
	notes := withWarnings(t.Notes(), warnings)
	if s.flagged > 0 {
		notes = append(notes, fmt.Sprintf("%d of %d rows have a value that was missing, unseen or out of range, or a wild mean: see the flags column", s.flagged, s.rows))
	}
	if f := s.engine.model.Spec.FollowUp; f.Lifetimes() {
		notes = append(notes, fmt.Sprintf("no training row was watched for longer than %.6g: mean and sd count time up to then, and a quantile or a chance past it is an extrapolation", f.Longest))
	}
	return notes
}

// WarningPrefix starts those notes that are warnings.
const WarningPrefix = "warning: "

func withWarnings(notes, warnings []string) []string {
	notes = slices.Clone(notes)
	for _, warning := range warnings {
		notes = append(notes, WarningPrefix+warning)
	}
	return notes
}

func (s *stream) read(ctx context.Context, reader *table.Reader) {
	rowBytes := bytesPerField*len(reader.Columns()) + bytesPerNumber*(len(s.format.layout.Names)+len(s.format.layout.LabelNames))
	for row := 0; !s.ended && ctx.Err() == nil; row++ {
		record, err := reader.Next()
		s.mu.Lock()
		if s.filling == nil {
			s.filling = &batch{records: make([]table.Record, 0, model.BlockRows), first: row, done: make(chan struct{})}
		}
		b := s.filling
		if s.ended = err != nil; s.ended {
			b.err = err // io.EOF tells the writer that all is well
		} else {
			b.records, b.size = append(b.records, record), b.size+rowBytes
			for _, field := range record.Fields {
				b.size += len(field)
			}
		}
		if s.ended || len(b.records) == model.BlockRows || b.size >= batchBytes {
			s.flush(ctx)
		}
		s.mu.Unlock()
	}
}

// flushWhenStalled lets rows that trickle in through a pipe be answered without filling a batch.
func (s *stream) flushWhenStalled(ctx context.Context) {
	ticker := time.NewTicker(patience)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			s.mu.Lock()
			s.flush(ctx)
			s.mu.Unlock()
		}
	}
}

// flush needs s.mu.
func (s *stream) flush(ctx context.Context) {
	if s.filling == nil {
		return
	}
	for _, queue := range []chan *batch{s.inOrder, s.work} {
		select {
		case queue <- s.filling:
		case <-ctx.Done():
		}
	}
	s.filling = nil
}

func (s *stream) predict(ctx context.Context) {
	w := s.engine.borrow()
	defer w.release()
	for {
		select {
		case <-ctx.Done():
			return
		case b := <-s.work:
			s.fill(w, b)
			close(b.done)
		}
	}
}

func (s *stream) fill(w *worker, b *batch) {
	w.clear()
	w.first = b.first
	for i, record := range b.records {
		record, holds := setApart(s.encoder, record, b.first+i == 0)
		if err := w.add(s.encoder, record); err != nil {
			b.err = err
			break
		}
		added := &w.rows[len(w.rows)-1]
		if slices.ContainsFunc(added.flags, stretched) {
			b.flagged++
		}
		if holds != "" {
			added.flags, b.odd = append(added.flags, holds+"_row"), append(b.odd, oddRow{record.Line, holds})
		}
	}
	if recycled, ok := s.recycledOutput.Get().(*[]byte); ok {
		b.csv = (*recycled)[:0]
	}
	var numbers []float64
	w.run(s.format.layout, func(row int, result *Result) {
		numbers = s.format.layout.Numbers(numbers[:0], result)
		b.csv = s.format.appendRow(b.csv, b.records[row], result, numbers)
	})
}

// setApart says whether a record holds "totals" or "units", and returns it in a form that can be encoded.
func setApart(encoder *dataset.Encoder, record table.Record, first bool) (_ table.Record, holds string) {
	if emptied, ok := encoder.Totals(record); ok {
		return emptied, "totals"
	}
	if first {
		if emptied, ok := encoder.Units(record); ok {
			return emptied, "units"
		}
	}
	return record, ""
}

// stretched tells the flags that have no warning of their own.
func stretched(flag string) bool { return !strings.HasPrefix(flag, "assumed:") }

// write holds the header back until a row follows it, so that a table that fails at once gives no output.
func (s *stream) write(ctx context.Context, out io.Writer) error {
	header := s.format.header
	for {
		b, err := s.next(ctx)
		if err != nil {
			return err
		}
		finished := errors.Is(b.err, io.EOF) && !fault.IsInput(b.err)
		if header != nil && (len(b.csv) > 0 || finished) {
			b.csv, header = append(header, b.csv...), nil
		}
		if len(b.csv) > 0 {
			if _, err := out.Write(b.csv); err != nil {
				return err
			}
			s.recycledOutput.Put(new(b.csv))
		}
		s.rows, s.flagged = s.rows+len(b.records), s.flagged+b.flagged
		s.odd = append(s.odd, b.odd[:min(len(b.odd), oddRowsNamed-len(s.odd))]...)
		if finished {
			return nil
		}
		if b.err != nil {
			return b.err
		}
	}
}

// next waits for the oldest batch to be finished.
func (s *stream) next(ctx context.Context) (*batch, error) {
	select {
	case b := <-s.inOrder:
		select {
		case <-b.done:
			return b, ctx.Err()
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return nil, ctx.Err()
}
