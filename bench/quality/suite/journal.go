package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/warmchain/warmchain/internal/fit/plan"
)

// A Journal is a file with a line for each finished fit, so that an interrupted benchmark loses none.
type Journal struct {
	path  string
	mutex sync.Mutex
	known map[string]float64
}

type entry struct {
	Fit  json.RawMessage `json:"fit"`
	Loss float64         `json:"loss"`
}

// OpenJournal reads the file, if it exists. With no path, nothing is kept beyond this process.
func OpenJournal(path string) (*Journal, error) {
	j := &Journal{path: path, known: map[string]float64{}}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range bytes.Lines(text) {
		var e entry
		if json.Unmarshal(line, &e) == nil { // a line that was cut short is fitted again
			j.known[string(e.Fit)] = e.Loss
		}
	}
	return j, nil
}

// Losses returns each table's FoldLoss under the options, and fits only those that it does not know.
func (j *Journal) Losses(ctx context.Context, tables []Table, options func(Table) plan.Options) ([]float64, error) {
	losses := make([]float64, len(tables))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range tables {
		group.Go(func() (err error) {
			own := options(t)
			losses[i], err = j.remembered([]any{t.Name, own}, func() (float64, error) { return t.FoldLoss(ctx, own) })
			return err
		})
	}
	return losses, group.Wait()
}

func (j *Journal) remembered(fit any, compute func() (float64, error)) (float64, error) {
	key, err := json.Marshal(fit)
	j.mutex.Lock()
	loss, known := j.known[string(key)]
	j.mutex.Unlock()
	if known || err != nil {
		return loss, err
	}
	if loss, err = compute(); err != nil {
		return 0, err
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.known[string(key)] = loss
	line, err := json.Marshal(entry{key, loss})
	if j.path == "" || err != nil {
		return loss, err
	}
	file, err := os.OpenFile(j.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return 0, err
	}
	_, err = file.Write(append([]byte("\n"), line...))
	return loss, errors.Join(err, file.Close())
}
