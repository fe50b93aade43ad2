package table

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/warmchain/warmchain/internal/table/cell"
)

// speller appends a value as text that loses nothing.
type speller func([]byte, parquet.Value) []byte

func newSpeller(columnType parquet.Type) speller {
	if spell := logicalSpelling(columnType.LogicalType()); spell != nil {
		return func(text []byte, v parquet.Value) []byte { return append(text, spell(v)...) }
	}
	return appendPhysical
}

// logicalSpelling is nil for a type whose stored values speak for themselves.
func logicalSpelling(logical *format.LogicalType) func(parquet.Value) string {
	if logical == nil {
		return nil
	}
	switch t := logical.Value.(type) {
	case *format.DateType:
		return func(v parquet.Value) string { return cell.FormatTime(time.Unix(86400*int64(v.Int32()), 0).UTC()) }
	case *format.TimestampType:
		unit := t.Unit.Value.Duration()
		perSecond := int64(time.Second / unit)
		return func(v parquet.Value) string {
			return cell.FormatTime(time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(unit)).UTC())
		}
	case *format.TimeType:
		return func(v parquet.Value) string {
			return cell.FormatClock(time.Duration(v.Int64()) * t.Unit.Value.Duration())
		}
	case *format.DecimalType:
		return func(v parquet.Value) string { return spellDecimal(v, int(t.Scale)) }
	case *format.IntType:
		if !t.IsSigned {
			return spellUnsigned
		}
	case *format.Float16Type:
		return spellHalf
	case *format.UUIDType:
		return func(v parquet.Value) string { return hex.EncodeToString(v.ByteArray()) }
	}
	return nil
}

func appendPhysical(text []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(text, v.Int64(), 10)
	case parquet.Int96: // Spark's timestamps: nanoseconds, then the Julian day
		const julian1970 = 2440588
		words := v.Int96()
		t := time.Unix(86400*(int64(words[2])-julian1970), int64(words[1])<<32|int64(words[0]))
		return append(text, cell.FormatTime(t.UTC())...)
	case parquet.Float:
		return strconv.AppendFloat(text, float64(v.Float()), 'g', -1, 32)
	case parquet.Double:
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
		return cell.FormatNumber(sign * math.Ldexp(fraction, -24))
	case exponent < 31:
		return cell.FormatNumber(sign * math.Ldexp(1024+fraction, exponent-25))
	case fraction == 0:
		return cell.FormatNumber(sign * math.Inf(1))
	}
	return ""
}
