package table

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

// hint is what a file says of a column beyond its Parquet type, which has no durations, periods or time zones.
type hint struct {
	Stored
	period    string // the frequency of a pandas Period
	annotated bool   // the column has a logical type, whether or not the library knows it
}

func readHints(file *parquet.File, index *footer) (map[string]hint, error) {
	hints := map[string]hint{}
	if text, ok := file.Lookup("pandas"); ok {
		addPandasHints(hints, text)
	}
	if text, ok := file.Lookup("ARROW:schema"); ok {
		if err := addArrowHints(hints, text); err != nil {
			return nil, err
		}
	}
	bare := map[string]bool{} // a nested field may share a column's name
	for _, element := range index.Schema {
		bare[element.Name] = bare[element.Name] || element.Logical == nil
		h := hints[element.Name]
		h.annotated = !bare[element.Name]
		hints[element.Name] = h
	}
	return hints, nil
}

func isUnnamedIndex(name string) bool { return strings.HasPrefix(name, "__index_level_") }

var pandasTicks = map[string]time.Duration{
	"timedelta64[s]": time.Second, "timedelta64[ms]": time.Millisecond,
	"timedelta64[us]": time.Microsecond, "timedelta64[ns]": time.Nanosecond,
}

// addPandasHints serves files from fastparquet, which writes no Arrow schema.
func addPandasHints(hints map[string]hint, text string) {
	var frame struct {
		Columns []struct {
			Field    string `json:"field_name"`
			Type     string `json:"numpy_type"`
			Metadata struct {
				Timezone string `json:"timezone"`
			} `json:"metadata"`
		} `json:"columns"`
	}
	_ = json.Unmarshal([]byte(text), &frame) // what is of another shape is no hint
	for _, column := range frame.Columns {
		h := hint{Stored: Stored{Tick: pandasTicks[column.Type], Zone: column.Metadata.Timezone}}
		if frequency, ok := strings.CutPrefix(column.Type, "period["); ok {
			h.period = strings.TrimSuffix(frequency, "]")
		}
		hints[column.Field] = h
	}
}

// Positions of fields in the tables of Arrow's Message.fbs and Schema.fbs, and members of the union Type.
const (
	messageHeader = 2
	schemaFields  = 1
	fieldName     = 0
	fieldTypeKind = 2
	fieldType     = 3
	timestampZone = 1
	durationUnit  = 0

	arrowTimestamp = 10
	arrowDuration  = 18
)

var arrowTicks = []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

// addArrowHints reads the schema that pyarrow, polars and R's arrow leave in the file: an IPC message, in base64.
func addArrowHints(hints map[string]hint, text string) (err error) {
	defer survive("Parquet", &err) // FlatBuffers panics at a bad offset
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return damaged("Parquet", "its Arrow schema is not base64")
	}
	if string(data[:4]) == "\xff\xff\xff\xff" { // a marker since Arrow 0.15
		data = data[4:]
	}
	message := flatTable{flatbuffers.Table{Bytes: data[4:]}}.at(0) // after the length
	schema := message.child(messageHeader)
	fields := schema.offset(schemaFields)
	for i := range min(schema.VectorLen(fields), maxColumns) {
		field := schema.at(schema.Vector(fields) + flatbuffers.UOffsetT(4*i))
		name := field.text(fieldName)
		h := hints[name]
		h.Stored = Stored{}
		switch field.GetByteSlot(slot(fieldTypeKind), 0) {
		case arrowTimestamp:
			h.Zone = field.child(fieldType).text(timestampZone)
		case arrowDuration:
			const millisecond = 1
			h.Tick = arrowTicks[field.child(fieldType).GetInt16Slot(slot(durationUnit), millisecond)]
		}
		hints[name] = h
	}
	return nil
}

type flatTable struct{ flatbuffers.Table }

func slot(position int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*position) }

func (t flatTable) offset(position int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(position)))
}

func (t flatTable) at(pointer flatbuffers.UOffsetT) *flatTable {
	return &flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(pointer)}}
}

func (t flatTable) child(position int) *flatTable { return t.at(t.Pos + t.offset(position)) }

func (t flatTable) text(position int) string {
	if offset := t.offset(position); offset != 0 {
		return t.String(t.Pos + offset)
	}
	return ""
}
