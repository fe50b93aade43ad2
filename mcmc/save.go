package mcmc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
)

// A saved chain is the magic text, the version, the fields in the order that they are visited,
// and a CRC-32 of all that. Numbers take 8 bytes, little-endian.
const (
	saveMagic    = "warmchain mcmc\n"
	saveVersion  = 2
	checksumSize = 4
)

// MarshalBinary saves the whole state of the chain: configuration, tuning, position and gradient.
func (c *Chain) MarshalBinary() ([]byte, error) {
	w := codec{data: []byte(saveMagic)}
	version, dim := saveVersion, c.system.dim()
	w.count(&version, math.MaxInt)
	w.count(&dim, math.MaxInt)
	c.config.fields(&w, version)
	c.fields(&w)
	return binary.LittleEndian.AppendUint32(w.data, crc32.ChecksumIEEE(w.data)), nil
}

// RestoreChain continues a chain saved by [Chain.MarshalBinary]. Given the same target, it makes
// the same draws as the original would have. It does not evaluate the target.
func RestoreChain(target Target, data []byte) (*Chain, error) {
	c, err := restore(target, data)
	if err != nil {
		return nil, fmt.Errorf("mcmc: cannot restore the chain: %w", err)
	}
	return c, nil
}

func restore(target Target, data []byte) (*Chain, error) {
	end := len(data) - checksumSize
	if end < len(saveMagic) || !bytes.HasPrefix(data, []byte(saveMagic)) {
		return nil, errors.New("the data is not a saved chain")
	}
	if crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errors.New("the data is damaged: its checksum is wrong")
	}
	r := codec{data: data[len(saveMagic):end], reading: true}
	var version, dim int
	var config Config
	r.count(&version, math.MaxInt)
	r.count(&dim, math.MaxInt)
	config.fields(&r, version)
	switch {
	case version < 1 || version > saveVersion:
		return nil, fmt.Errorf("it has format %d and this release reads formats 1 to %d", version, saveVersion)
	case r.damaged:
		return nil, errDamaged
	case dim != target.Dim():
		return nil, fmt.Errorf("it has %d dimensions and the target has %d", dim, target.Dim())
	}
	c, err := allocateChain(target, config)
	if err != nil {
		return nil, err
	}
	if c.fields(&r); r.damaged || len(r.data) > 0 {
		return nil, errDamaged
	}
	return c, nil
}

var errDamaged = errors.New("the data is damaged: it has the wrong length or an impossible value")

func (c *Config) fields(v *codec, version int) {
	v.text((*string)(&c.Sampler))
	v.text((*string)(&c.Preconditioner))
	v.count(&c.Warmup, math.MaxInt)
	v.count(&c.MaxDepth, math.MaxInt)
	v.word(&c.Seed)
	v.numbers(&c.StepSize, &c.TargetAccept, &c.PathLength,
		&c.EnergyVariance, &c.InitialEnergyVariance, &c.DecoherenceLength)
	if version > 1 {
		v.flag(&c.LongSteps)
	}
}

func (c *Chain) fields(v *codec) {
	s := &c.system
	v.flag(&s.warming)
	v.count(&s.iteration, math.MaxInt/2)
	v.require(!s.warming || s.iteration < c.config.Warmup)
	v.count(&s.evaluations, math.MaxInt/2)
	v.vector(s.current.position)
	v.vector(s.current.gradient)
	v.numbers(&s.current.logDensity)
	v.length(&s.stepSize)
	for i := range s.scale {
		v.length(&s.scale[i])
	}
	c.kernel.fields(v)
	if s.warming {
		c.scales.fields(v)
	}
}

// codec writes the values that it is shown, or reads into them and checks them. One list of
// fields serves both ways, so saving and restoring cannot disagree.
type codec struct {
	data    []byte
	reading bool
	damaged bool
}

func (c *codec) require(ok bool) { c.damaged = c.damaged || !ok }

func (c *codec) word(x *uint64) {
	switch {
	case !c.reading:
		c.data = binary.LittleEndian.AppendUint64(c.data, *x)
	case len(c.data) < 8:
		c.damaged = true
	default:
		*x, c.data = binary.LittleEndian.Uint64(c.data), c.data[8:]
	}
}

// count passes an integer from 0 to limit.
func (c *codec) count(n *int, limit int) {
	word := uint64(*n)
	c.word(&word)
	if c.require(word <= uint64(limit)); !c.damaged {
		*n = int(word)
	}
}

func (c *codec) flag(b *bool) {
	var n int
	if *b {
		n = 1
	}
	c.count(&n, 1)
	*b = n == 1
}

func (c *codec) text(s *string) {
	n := len(*s)
	c.count(&n, math.MaxInt)
	if !c.reading {
		c.data = append(c.data, *s...)
	} else if c.require(n <= len(c.data)); !c.damaged {
		*s, c.data = string(c.data[:n]), c.data[n:]
	}
}

// numbers passes finite values.
func (c *codec) numbers(xs ...*float64) {
	for _, x := range xs {
		word := math.Float64bits(*x)
		c.word(&word)
		*x = math.Float64frombits(word)
		c.require(finite(*x))
	}
}

func (c *codec) vector(xs []float64) {
	for i := range xs {
		c.numbers(&xs[i])
	}
}

// length passes a value that bounded leaves alone.
func (c *codec) length(x *float64) {
	c.numbers(x)
	c.require(*x == bounded(*x))
}
