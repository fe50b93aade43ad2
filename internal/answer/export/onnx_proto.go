package export

import (
	"encoding/binary"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// Opset 13 and IR version 7 date from 2020, so every maintained runtime reads them.
const (
	onnxOpset     = 13
	onnxIRVersion = 7
)

// Element types, from TensorProto.DataType in onnx.proto.
const (
	onnxFloat  = 1
	onnxInt64  = 7
	onnxDouble = 11
)

// protoMessage is an encoded protocol buffer. The field numbers in this file are those of onnx.proto.
type protoMessage []byte

func (m protoMessage) integer(field protowire.Number, value int) protoMessage {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m protoMessage) bytes(field protowire.Number, value []byte) protoMessage {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m protoMessage) text(field protowire.Number, value string) protoMessage {
	return m.bytes(field, []byte(value))
}

// onnxGraph builds a GraphProto. Its methods return the name of the value that they add.
type onnxGraph struct {
	encoded protoMessage
	values  int
}

func (g *onnxGraph) newName(kind string) string {
	g.values++
	return kind + "_" + strconv.Itoa(g.values)
}

func (g *onnxGraph) node(op, output string, inputs []string, attributes ...protoMessage) string {
	var node protoMessage
	for _, input := range inputs {
		node = node.text(1, input)
	}
	node = node.text(2, output).text(3, output).text(4, op)
	for _, attribute := range attributes {
		node = node.bytes(5, attribute)
	}
	g.encoded = g.encoded.bytes(1, node)
	return output
}

func (g *onnxGraph) op(op string, inputs ...string) string {
	return g.node(op, g.newName(op), inputs)
}

// opWith adds an operator that has one integer attribute.
func (g *onnxGraph) opWith(op, attribute string, value int, inputs ...string) string {
	return g.node(op, g.newName(op), inputs, integerAttribute(attribute, value))
}

func integerAttribute(name string, value int) protoMessage {
	const ofInteger = 2
	return protoMessage{}.text(1, name).integer(3, value).integer(20, ofInteger)
}

// integersAttribute is a list of one.
func integersAttribute(name string, value int) protoMessage {
	const ofIntegers = 7
	return protoMessage{}.text(1, name).integer(8, value).integer(20, ofIntegers)
}

func (g *onnxGraph) constant(elementType int, data []byte, shape []int) string {
	name := g.newName("constant")
	var tensor protoMessage
	for _, size := range shape {
		tensor = tensor.integer(1, size)
	}
	g.encoded = g.encoded.bytes(5, tensor.integer(2, elementType).text(8, name).bytes(9, data))
	return name
}

func (g *onnxGraph) floats(values []float32, shape ...int) string {
	data := make([]byte, 0, 4*len(values))
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
	}
	return g.constant(onnxFloat, data, shape)
}

func (g *onnxGraph) doubles(values []float64, shape ...int) string {
	data := make([]byte, 0, 8*len(values))
	for _, v := range values {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
	}
	return g.constant(onnxDouble, data, shape)
}

func (g *onnxGraph) integers(values []int, shape ...int) string {
	data := make([]byte, 0, 8*len(values))
	for _, v := range values {
		data = binary.LittleEndian.AppendUint64(data, uint64(v))
	}
	return g.constant(onnxInt64, data, shape)
}

func (g *onnxGraph) scalar(value float64) string { return g.doubles([]float64{value}) }

// input declares a float64 value with any number of rows.
func (g *onnxGraph) input(name string, otherAxes ...int) string {
	g.encoded = g.encoded.bytes(11, onnxRows(name, otherAxes...))
	return name
}

// optionalInput declares a list of float64 values, which is one value unless it is given.
func (g *onnxGraph) optionalInput(name string, usual float64) string {
	value := protoMessage{}.integer(1, 1).integer(2, onnxDouble).text(8, name).bytes(9, binary.LittleEndian.AppendUint64(nil, math.Float64bits(usual)))
	list := protoMessage{}.integer(1, onnxDouble).bytes(2, protoMessage{}.bytes(1, protoMessage{}.text(2, name+"_values")))
	g.encoded = g.encoded.bytes(5, value).bytes(11, protoMessage{}.text(1, name).bytes(2, protoMessage{}.bytes(1, list)))
	return name
}

// output publishes a float64 value whose first axis is the rows.
func (g *onnxGraph) output(name, value string, otherAxes ...int) {
	g.node("Identity", name, []string{value})
	g.encoded = g.encoded.bytes(12, onnxRows(name, otherAxes...))
}

// onnxRows encodes a ValueInfoProto.
func onnxRows(name string, otherAxes ...int) protoMessage {
	shape := protoMessage{}.bytes(1, protoMessage{}.text(2, "rows"))
	for _, size := range otherAxes {
		shape = shape.bytes(1, protoMessage{}.integer(1, size))
	}
	tensor := protoMessage{}.integer(1, onnxDouble).bytes(2, shape)
	return protoMessage{}.text(1, name).bytes(2, protoMessage{}.bytes(1, tensor))
}

// file wraps the graph in a ModelProto, with metadata as pairs of key and value.
func (g *onnxGraph) file(version string, metadata [][2]string) protoMessage {
	m := protoMessage{}.integer(1, onnxIRVersion).text(2, "warmchain").text(3, version).
		bytes(7, g.encoded.text(2, "warmchain")).
		bytes(8, protoMessage{}.text(1, "").integer(2, onnxOpset))
	for _, entry := range metadata {
		m = m.bytes(14, protoMessage{}.text(1, entry[0]).text(2, entry[1]))
	}
	return m
}
