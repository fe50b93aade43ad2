package envelope

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

type arrayEntry struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Length int    `json:"length"`
}

var elementSizes = map[string]int{"uint8": 1, "int32": 4, "float32": 4, "float64": 8}

// chunkLength bounds the copy that encoding/binary makes of what it writes or reads.
const chunkLength = 1 << 14

func describe(array any) (elementType string, length int) {
	switch values := array.(type) {
	case *[]byte:
		return "uint8", len(*values)
	case *[]int32:
		return "int32", len(*values)
	case *[]float32:
		return "float32", len(*values)
	case *[]float64:
		return "float64", len(*values)
	}
	return "", 0
}

func writeArray(w io.Writer, array any) error {
	switch values := array.(type) {
	case *[]byte:
		return writeChunks(w, *values)
	case *[]int32:
		return writeChunks(w, *values)
	case *[]float32:
		return writeChunks(w, *values)
	case *[]float64:
		return writeChunks(w, *values)
	}
	return fmt.Errorf("cannot store a %T", array)
}

func writeChunks[T any](w io.Writer, values []T) error {
	for chunk := range slices.Chunk(values, chunkLength) {
		if err := binary.Write(w, binary.LittleEndian, chunk); err != nil {
			return err
		}
	}
	return nil
}

func readArrays(entries []arrayEntry, payload *io.LimitedReader, arrays Arrays) error {
	for _, entry := range entries {
		size := elementSizes[entry.Type]
		if size == 0 || entry.Length < 0 || int64(entry.Length) > payload.N/int64(size) {
			return fmt.Errorf("array %q does not fit the file", entry.Name)
		}
		array, wanted := arrays[entry.Name]
		if !wanted {
			if _, err := io.CopyN(io.Discard, payload, int64(entry.Length)*int64(size)); err != nil {
				return err
			}
			continue
		}
		if elementType, _ := describe(array); elementType != entry.Type {
			return fmt.Errorf("array %q holds %s, not %s", entry.Name, entry.Type, elementType)
		}
		if err := readArray(payload, entry.Length, array); err != nil {
			return err
		}
	}
	if payload.N > 0 {
		return errors.New("it holds bytes that no array accounts for")
	}
	return nil
}

func readArray(data io.Reader, length int, array any) error {
	switch values := array.(type) {
	case *[]byte:
		return decode(data, length, values)
	case *[]int32:
		return decode(data, length, values)
	case *[]float32:
		return decode(data, length, values)
	case *[]float64:
		return decode(data, length, values)
	}
	return fmt.Errorf("cannot load a %T", array)
}

func decode[T any](data io.Reader, length int, values *[]T) error {
	if length == 0 {
		*values = nil
		return nil
	}
	*values = make([]T, length)
	for chunk := range slices.Chunk(*values, chunkLength) {
		if err := binary.Read(data, binary.LittleEndian, chunk); err != nil {
			return err
		}
	}
	return nil
}
