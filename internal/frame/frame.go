// Package frame is the envelope of every file that warmchain writes for itself to read:
// a kind, a version, a JSON header, named arrays and a checksum. docs/formats.md gives the layout.
package frame

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/warmchain/warmchain/internal/fault"
)

const (
	magic      = "WARMCHN\n"
	prefixSize = len(magic) + 4
)

// ErrDamaged marks a file that was cut short or altered. ErrNewer marks one from a later release.
var (
	ErrDamaged = errors.New("is damaged")
	ErrNewer   = errors.New("was written by a newer warmchain")
)

// Format names a kind of file and the latest version of it that this program knows.
type Format struct {
	Kind    string `json:"kind"`
	Version int    `json:"version"`
}

// Arrays maps names to *[]float32, *[]float64, *[]int32 or *[]byte, so that one map serves
// both writing and reading. An array that the file lacks is left as it was.
type Arrays map[string]any

type contents struct {
	Format
	Header json.RawMessage `json:"header"`
	Arrays []arrayEntry    `json:"arrays"`
}

// Write writes one file.
func (f Format) Write(w io.Writer, header any, arrays Arrays) error {
	headerJSON, err := json.Marshal(header)
	if err != nil {
		return fmt.Errorf("encoding a %s file: %w", f.Kind, err)
	}
	listing := contents{Format: f, Header: headerJSON}
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		elementType, length := describe(arrays[name])
		listing.Arrays = append(listing.Arrays, arrayEntry{name, elementType, length})
	}
	listingJSON, err := json.Marshal(listing)
	if err != nil {
		return fmt.Errorf("encoding a %s file: %w", f.Kind, err)
	}

	checksum := sha256.New()
	body := bufio.NewWriterSize(io.MultiWriter(w, checksum), 1<<16)
	prefix := binary.LittleEndian.AppendUint32([]byte(magic), uint32(len(listingJSON)))
	if _, err := body.Write(append(prefix, listingJSON...)); err != nil {
		return err
	}
	for _, entry := range listing.Arrays {
		if err := writeArray(body, arrays[entry.Name]); err != nil {
			return err
		}
	}
	if err := body.Flush(); err != nil {
		return err
	}
	_, err = w.Write(checksum.Sum(nil))
	return err
}

// ReadFile is Read on the file at path. An error from the file system is returned unmarked.
func (f Format) ReadFile(path string, header any, arrays Arrays) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()

	// A large foreign file is refused before it is held in memory.
	var data bytes.Buffer
	if _, err := io.CopyN(&data, file, int64(len(magic))); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if data.String() == magic {
		if info, err := file.Stat(); err == nil {
			data.Grow(int(info.Size()) + bytes.MinRead)
		}
		if _, err := data.ReadFrom(file); err != nil {
			return err
		}
	}
	return f.Read(path, data.Bytes(), header, arrays)
}

// Read checks data, which messages call name, and fills header and arrays. Every error is bad input.
func (f Format) Read(name string, data []byte, header any, arrays Arrays) error {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return fault.Input("%s %w, or is not a warmchain %s file", name, ErrDamaged, f.Kind)
	}
	listing, payload, err := unwrap(data)
	if err != nil {
		return Damaged(name, err)
	}
	if listing.Kind != f.Kind {
		return Damaged(name, fmt.Errorf("it is a %q file, not a %q file", listing.Kind, f.Kind))
	}
	if listing.Version > f.Version {
		return fault.Input("%s %w (%s format %d; this one reads up to %d): upgrade warmchain",
			name, ErrNewer, f.Kind, listing.Version, f.Version)
	}
	if err := json.Unmarshal(listing.Header, header); err != nil {
		return Damaged(name, err)
	}
	if err := readArrays(listing.Arrays, payload, arrays); err != nil {
		return Damaged(name, err)
	}
	return nil
}

// Damaged is the error for a file whose contents make no sense.
func Damaged(name string, cause error) error {
	return fault.Input("%s %w: %w", name, ErrDamaged, cause)
}

// unwrap verifies the checksum first, so that a flipped version reads as damage and not as a newer file.
func unwrap(data []byte) (listing contents, payload []byte, err error) {
	if len(data) < prefixSize+sha256.Size {
		return listing, nil, errors.New("it is cut short")
	}
	body, checksum := data[:len(data)-sha256.Size], data[len(data)-sha256.Size:]
	if sha256.Sum256(body) != [sha256.Size]byte(checksum) {
		return listing, nil, errors.New("its checksum does not match, so it was cut short or altered")
	}
	size, rest := binary.LittleEndian.Uint32(body[len(magic):]), body[prefixSize:]
	if uint64(size) > uint64(len(rest)) {
		return listing, nil, errors.New("its header runs past its end")
	}
	err = json.Unmarshal(rest[:size], &listing)
	return listing, rest[size:], err
}
