package envelope

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/warmchain/warmchain/internal/base/fault"
)

type sample struct {
	Note    string
	singles []float32
	doubles []float64
	counts  []int32
	raw     []byte
	absent  []float32
}

func (s *sample) arrays() Arrays {
	return Arrays{"singles": &s.singles, "doubles": &s.doubles, "counts": &s.counts, "raw": &s.raw, "absent": &s.absent}
}

var (
	format  = Format{"sample", 2}
	example = sample{Note: "é", singles: []float32{1.5, -2}, doubles: []float64{1e300}, counts: []int32{-7}, raw: []byte{0, 255}}
)

func encode(t testing.TB, f Format) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := f.Write(&file, example, example.arrays()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read(data []byte) (sample, error) {
	var got sample
	err := format.Read("file", data, &got, got.arrays())
	return got, err
}

func TestRoundTrip(t *testing.T) {
	got, err := read(encode(t, format))
	if err != nil || !reflect.DeepEqual(got, example) {
		t.Errorf("got %+v, %v; want %+v", got, err, example)
	}
}

func TestEveryFlipAndCutIsDamage(t *testing.T) {
	file := encode(t, format)
	for i := range file {
		flipped := slices.Clone(file)
		flipped[i] ^= 1
		for _, data := range [][]byte{flipped, file[:i]} {
			if _, err := read(data); !errors.Is(err, ErrDamaged) || !fault.IsInput(err) {
				t.Fatalf("byte %d: got %v", i, err)
			}
		}
	}
}

func TestVersionsAndKinds(t *testing.T) {
	for written, want := range map[Format]error{{"sample", 1}: nil, {"sample", 3}: ErrNewer, {"other", 2}: ErrDamaged} {
		if _, err := read(encode(t, written)); !errors.Is(err, want) {
			t.Errorf("%v: got %v, want %v", written, err, want)
		}
	}
}

// FuzzRead repairs the checksum, so that the parser behind it is reached.
func FuzzRead(f *testing.F) {
	file := encode(f, format)
	f.Add(file[:len(file)-sha256.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		checksum := sha256.Sum256(body)
		got, err := read(slices.Concat(body, checksum[:]))
		if err != nil && !fault.IsInput(err) {
			t.Errorf("unmarked error %v", err)
		}
		if 8*len(got.doubles) > len(body) {
			t.Errorf("%d values from %d bytes", len(got.doubles), len(body))
		}
	})
}
