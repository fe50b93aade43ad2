// Package export writes a run's draws for ArviZ, and a model for ONNX Runtime.
package export

import (
	"encoding/binary"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
)

const zarrMetadata = "zarr.json"

type object = map[string]any

// axis is a named dimension of an array.
type axis struct {
	name string
	size int
}

// zarrStore writes the part of Zarr version 3 that xarray needs: groups of plain arrays.
// After an error it writes nothing more, and close reports that error.
type zarrStore struct {
	folder string
	nodes  object // the metadata of each group and array, by path
	err    error
}

func (s *zarrStore) file(name string, contents []byte) {
	name = filepath.Join(s.folder, filepath.FromSlash(name))
	if s.err == nil {
		s.err = os.MkdirAll(filepath.Dir(name), 0o777)
	}
	if s.err == nil {
		s.err = os.WriteFile(name, contents, 0o666)
	}
}

func (s *zarrStore) metadata(name string, node object) {
	node["zarr_format"] = 3
	contents, err := json.Marshal(node)
	if s.err == nil {
		s.err = err
	}
	s.file(path.Join(name, zarrMetadata), contents)
	s.nodes[name] = node
}

func (s *zarrStore) group(name string, attributes object) {
	s.metadata(name, object{"node_type": "group", "attributes": attributes})
}

// close writes the root, with a copy of all the other metadata: without that copy, xarray warns.
func (s *zarrStore) close(attributes object) error {
	s.metadata("", object{
		"node_type": "group", "attributes": attributes,
		"consolidated_metadata": object{"kind": "inline", "must_understand": false, "metadata": s.nodes},
	})
	return s.err
}

type element interface {
	bool | int32 | float32 | float64 | string
}

// writeArray cuts an array along its first axis into equal chunks, and asks for one at a time.
func writeArray[T element](s *zarrStore, name string, axes []axis, chunks int, chunk func(int) []T) {
	var shape []int
	var names []string
	for _, a := range axes {
		shape, names = append(shape, a.size), append(names, a.name)
	}
	chunkShape := slices.Clone(shape)
	chunkShape[0] /= chunks
	var zero T
	dataType, codec := zarrType(zero)
	s.metadata(name, object{
		"node_type": "array", "shape": shape, "dimension_names": names, "attributes": object{},
		"data_type": dataType, "fill_value": zero, "codecs": []object{codec},
		"chunk_grid":         object{"name": "regular", "configuration": object{"chunk_shape": chunkShape}},
		"chunk_key_encoding": object{"name": "default", "configuration": object{"separator": "."}},
	})
	for i := 0; i < chunks && s.err == nil; i++ {
		key := "c." + strconv.Itoa(i)
		for range axes[1:] {
			key += ".0"
		}
		var contents []byte
		contents, s.err = encodeChunk(chunk(i))
		s.file(path.Join(name, key), contents)
	}
}

// writeVector writes an array of one axis. One that is named after its axis labels that axis.
func writeVector[T element](s *zarrStore, group, name, axisName string, values []T) {
	writeArray(s, path.Join(group, name), []axis{{axisName, len(values)}}, 1, func(int) []T { return values })
}

func zarrType(value any) (dataType string, codec object) {
	codec = object{"name": "bytes", "configuration": object{"endian": "little"}}
	switch value.(type) {
	case bool:
		return "bool", codec
	case int32:
		return "int32", codec
	case float32:
		return "float32", codec
	case float64:
		return "float64", codec
	}
	return "string", object{"name": "vlen-utf8", "configuration": object{}}
}

func encodeChunk(values any) ([]byte, error) {
	texts, ok := values.([]string)
	if !ok {
		return binary.Append(nil, binary.LittleEndian, values)
	}
	contents := binary.LittleEndian.AppendUint32(nil, uint32(len(texts)))
	for _, text := range texts {
		contents = append(binary.LittleEndian.AppendUint32(contents, uint32(len(text))), text...)
	}
	return contents, nil
}
