package model

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/base/fault"
)

var format = envelope.Format{Kind: "model", Version: 3}

// stored is the part of a model that the file keeps as arrays.
type stored struct {
	draws   []float32 // one after another
	weights []float64
	chains  []int32
}

func (s *stored) arrays() envelope.Arrays {
	return envelope.Arrays{"draws": &s.draws, "weights": &s.weights, "chains": &s.chains}
}

// Encode writes the model file. It refuses a model that Load would refuse.
func (m *Model) Encode(w io.Writer) error {
	if err := m.Validate(); err != nil {
		return fmt.Errorf("the model cannot be saved: %w", err)
	}
	s := stored{draws: slices.Concat(m.Draws...), weights: m.Weights}
	for _, chain := range m.Chains {
		s.chains = append(s.chains, int32(chain))
	}
	return format.Write(w, m, s.arrays())
}

// Load reads a model file. A file that is missing, damaged, foreign or newer is bad input.
func Load(path string) (*Model, error) {
	m, err := read(path, func(m *Model, arrays envelope.Arrays) error { return format.ReadFile(path, m, arrays) })
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.Input("%s: %w: name a run folder or a model file", path, fs.ErrNotExist)
	case errors.Is(err, fs.ErrPermission):
		return nil, fault.Input("cannot %w", err)
	}
	return m, err
}

// Decode is Load for the bytes of a file, which messages call name.
func Decode(name string, data []byte) (*Model, error) {
	return read(name, func(m *Model, arrays envelope.Arrays) error { return format.Read(name, data, m, arrays) })
}

func read(name string, fill func(*Model, envelope.Arrays) error) (*Model, error) {
	var m Model
	var s stored
	if err := fill(&m, s.arrays()); err != nil {
		return nil, err
	}
	if err := m.assemble(s); err != nil {
		return nil, envelope.Damaged(name, err)
	}
	return &m, nil
}

func (m *Model) assemble(s stored) error {
	if err := m.validateHeader(); err != nil {
		return err
	}
	m.Draws, m.Weights = slices.Collect(slices.Chunk(s.draws, m.Spec.Dim())), s.weights
	for _, chain := range s.chains {
		m.Chains = append(m.Chains, int(chain))
	}
	return m.validateDraws()
}
