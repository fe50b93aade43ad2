package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// speller appends a value as text that loses nothing.
type speller func([]byte, parquet.Value) []byte

func spellWith(format func(parquet.Value) string) speller {
	return func(text []byte, v parquet.Value) []byte { return append(text, format(v)...) }
}

// spelling is how the values of a column become text.
type spelling struct {
	Stored
	spell       speller
	isTime      bool
	mayBeBinary bool   // nothing says that its bytes are text
	remark      string // for a note
}

// chooseSpelling says what a column holds instead, if that cannot be read.
func chooseSpelling(column *parquet.Column, h hint) (_ spelling, unreadable string) {
	if !column.Leaf() || column.Repeated() {
		return spelling{}, "lists or records"
	}
	if logical := column.Type().LogicalType(); logical != nil && logical.Value != nil {
		if _, isInteger := logical.Value.(*format.IntType); !isInteger || h.Tick == 0 && h.period == "" {
			return logicalSpelling(logical, h)
		}
	}
	kind, converted := column.Type().Kind(), column.Type().ConvertedType()
	switch {
	case converted != nil && *converted == deprecated.Interval:
		return intervals(), ""
	case kind == parquet.Int64 && h.Tick != 0:
		return durations(h.Tick), ""
	case kind == parquet.Int64 && periodStart(h.period) != nil:
		return periods(periodStart(h.period)), ""
	case kind == parquet.Int64 && h.period != "":
		return spelling{}, "pandas periods of frequency " + cell.Quote(h.period)
	case h.annotated:
		return spelling{}, "a logical type that is not known, stored as " + kind.String()
	case kind == parquet.Int96:
		return sparkTimestamps(h.Zone), ""
	}
	return spelling{spell: appendPhysical, mayBeBinary: kind == parquet.ByteArray || kind == parquet.FixedLenByteArray}, ""
}

func logicalSpelling(logical *format.LogicalType, h hint) (_ spelling, unreadable string) {
	spell := speller(appendPhysical)
	switch t := logical.Value.(type) {
	case *format.DateType:
		return periods(periodStart("D")), ""
	case *format.TimestampType:
		if t.IsAdjustedToUTC {
			h.Zone = cmp.Or(h.Zone, "UTC")
		}
		return timestamps(t.Unit.Value.Duration(), h.Zone), ""
	case *format.TimeType:
		tick := t.Unit.Value.Duration()
		if h.Tick != 0 { // fastparquet stores a duration as a time of day
			return durations(tick), ""
		}
		return counted(Stored{}, func(count int64) string { return cell.FormatClock(time.Duration(count) * tick) }), ""
	case *format.DecimalType:
		spell = spellWith(func(v parquet.Value) string { return spellDecimal(v, int(t.Scale)) })
	case *format.IntType:
		if !t.IsSigned {
			spell = spellWith(spellUnsigned)
		}
	case *format.Float16Type:
		spell = spellWith(spellHalf)
	case *format.UUIDType:
		spell = spellWith(func(v parquet.Value) string { return hex.EncodeToString(v.ByteArray()) })
	case *format.StringType, *format.EnumType, *format.JsonType, *format.NullType:
	default:
		name, _, _ := strings.Cut(logical.String(), "(")
		return spelling{}, "values of type " + name
	}
	return spelling{spell: spell}, ""
}

func appendPhysical(text []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(text, v.Int64(), 10)
	case parquet.Float:
		if math.IsNaN(float64(v.Float())) {
			return text
		}
		return strconv.AppendFloat(text, float64(v.Float()), 'g', -1, 32)
	case parquet.Double:
		if math.IsNaN(v.Double()) {
			return text
		}
		return cell.AppendNumber(text, v.Double())
	}
	return append(text, bytes.TrimSpace(bytes.ToValidUTF8(v.ByteArray(), []byte("\ufffd")))...)
}

func spellUnsigned(v parquet.Value) string {
	if v.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(v.Uint32()), 10)
	}
	return strconv.FormatUint(v.Uint64(), 10)
}

func spellDecimal(v parquet.Value, scale int) string {
	const mostDigits = 100
	whole := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		whole.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		whole.SetInt64(v.Int64())
	default: // big-endian two's complement
		raw := v.ByteArray()
		if len(raw) > mostDigits {
			return "a decimal that is too long"
		}
		if whole.SetBytes(raw); len(raw) > 0 && raw[0] >= 0x80 {
			whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
	}
	if scale < 0 || scale > mostDigits {
		return fmt.Sprintf("%de%d", whole, -scale)
	}
	return new(big.Rat).SetFrac(whole, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

// spellHalf decodes IEEE 754 binary16.
func spellHalf(v parquet.Value) string {
	bits := int(binary.LittleEndian.Uint16(v.ByteArray()))
	sign, exponent, fraction := float64(1-2*(bits>>15)), bits>>10&31, float64(bits&1023)
	switch {
	case exponent == 0:
		return cell.FormatNumber(sign * shortest(fraction, -24))
	case exponent < 31:
		return cell.FormatNumber(sign * shortest(1024+fraction, exponent-25))
	case fraction == 0:
		return cell.FormatNumber(sign * math.Inf(1))
	}
	return ""
}

// shortest gives a binary16, of steps × 2^power, the fewest decimals that identify it: so its 0.1 is that of a CSV.
func shortest(steps float64, power int) float64 {
	exact, below := math.Ldexp(steps, power), 0.5
	if steps == 1024 && power > -24 {
		below = 0.25 // under a power of two, the steps are half as long
	}
	for scale := 1.0; ; scale *= 10 {
		nearest := math.RoundToEven(exact*scale) / scale
		for _, rounded := range [...]float64{nearest, math.Ceil(exact*scale) / scale} {
			if miss := math.Ldexp(rounded-exact, -power); -below < miss && miss < 0.5 {
				return rounded
			}
		}
	}
}
