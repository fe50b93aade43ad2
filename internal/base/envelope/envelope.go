// Package envelope is the envelope of every file that warmchain writes for itself to read:
// a kind, a version, a JSON header, named arrays and a checksum. docs/internals/formats.md gives the layout.
package envelope

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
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

	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		return f.read(path, io.NewSectionReader(file, 0, info.Size()), header, arrays)
	}
	// A pipe can be read only once. A large foreign stream is refused before it is held in memory.
	var data bytes.Buffer
	if _, err := io.CopyN(&data, file, int64(len(magic))); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if data.String() == magic {
		if _, err := data.ReadFrom(file); err != nil {
			return err
		}
	}
	return f.Read(path, data.Bytes(), header, arrays)
}

// Read checks data, which messages call name, and fills header and arrays. Every error is bad input.
func (f Format) Read(name string, data []byte, header any, arrays Arrays) error {
	return f.read(name, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), header, arrays)
}

// read goes over the file twice, for the checksum and for the arrays, and so holds no copy of it.
func (f Format) read(name string, file *io.SectionReader, header any, arrays Arrays) error {
	prefix := make([]byte, prefixSize)
	if _, err := file.ReadAt(prefix, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !bytes.HasPrefix(prefix, []byte(magic)) {
		return fault.Input("%s %w, or is not a warmchain %s file", name, ErrDamaged, f.Kind)
	}
	listing, payload, err := unwrap(file, int64(binary.LittleEndian.Uint32(prefix[len(magic):])))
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

// Damaged is the error for a file whose contents make no sense. A failure to read them stays as it is.
func Damaged(name string, cause error) error {
	if _, unread := errors.AsType[*fs.PathError](cause); unread {
		return cause
	}
	return fault.Input("%s %w: %w", name, ErrDamaged, cause)
}

// unwrap verifies the checksum first, so that a flipped version reads as damage and not as a newer file.
func unwrap(file *io.SectionReader, listingSize int64) (listing contents, payload *io.LimitedReader, err error) {
	bodySize := file.Size() - sha256.Size
	if bodySize < int64(prefixSize) {
		return listing, nil, errors.New("it is cut short")
	}
	checksum, stored := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.CopyN(checksum, file, bodySize); err != nil {
		return listing, nil, err
	}
	if _, err := io.ReadFull(file, stored); err != nil {
		return listing, nil, err
	}
	if !bytes.Equal(checksum.Sum(nil), stored) {
		return listing, nil, errors.New("its checksum does not match, so it was cut short or altered")
	}
	payload = &io.LimitedReader{R: io.NewSectionReader(file, int64(prefixSize), bodySize), N: bodySize - int64(prefixSize)}
	if listingSize > payload.N {
		return listing, nil, errors.New("its header runs past its end")
	}
	text := make([]byte, listingSize)
	if _, err := io.ReadFull(payload, text); err != nil {
		return listing, nil, err
	}
	err = json.Unmarshal(text, &listing)
	return listing, payload, err
}
