package export

import (
	"encoding/json"
	"os"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
)

// ONNXSchema reads back the schema from the metadata of a file that ONNX wrote.
func ONNXSchema(path string) (*dataset.Schema, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Input("cannot %w", err)
	}
	for _, entry := range protoMessage(file).all(14) {
		keys, values := entry.all(1), entry.all(2)
		if len(keys) != 1 || len(values) != 1 || string(keys[0]) != "schema" {
			continue
		}
		var schema *dataset.Schema
		if err = json.Unmarshal(values[0], &schema); err == nil {
			err = schema.Validate()
		}
		if err != nil {
			return nil, fault.Input("%s has a damaged schema (%w): export it again", path, err)
		}
		return schema, nil
	}
	return nil, fault.Input("%s has no schema in its metadata, so it is cut short or is not from warmchain: export it again", path)
}

// all returns each value of a field of bytes, up to the first fault in the message.
func (m protoMessage) all(field protowire.Number) (values []protoMessage) {
	for len(m) > 0 {
		number, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			break
		}
		if number == field && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(m)
			value, _ := protowire.ConsumeBytes(m[tag:])
			values = append(values, value)
		}
		m = m[size:]
	}
	return values
}
