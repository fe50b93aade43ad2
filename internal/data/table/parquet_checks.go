package table

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// lenientCodec takes no bytes to mean no values, as parquet-java writes a version 2 page of nulls.
type lenientCodec struct{ compress.Codec }

func (c lenientCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Decode(dst, src)
}

var lenientCodecs = parquet.FileCompressionCodecs(lenientCodec{&parquet.Snappy}, lenientCodec{&parquet.Gzip},
	lenientCodec{&parquet.Brotli}, lenientCodec{&parquet.Zstd}, lenientCodec{&parquet.Lz4Raw})

// footer is what the library does not pass on of FileMetaData, the index at the end of the file.
type footer struct {
	Schema []struct {
		Name    string    `thrift:"4,required"`
		Logical *struct{} `thrift:"10,optional"`
	} `thrift:"2,required"`
	Encryption *struct{} `thrift:"8,optional"`
}

var errEncrypted = errors.New("the Parquet file is encrypted: save a copy without encryption")

// readFooter also bounds the index, which the library reads whole.
func readFooter(input *io.SectionReader) (*footer, error) {
	var tail [8]byte
	_, err := input.ReadAt(tail[:], input.Size()-8)
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == "PARE":
		return nil, errEncrypted
	case err != nil || string(tail[4:]) != "PAR1":
		return nil, damaged("Parquet", "it does not end as Parquet does")
	case size > min(input.Size()-8, maxPageBytes):
		return nil, damaged("Parquet", "its index is too long")
	}
	data, index := make([]byte, size), new(footer)
	if _, err = input.ReadAt(data, input.Size()-8-size); err == nil {
		err = thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(data)).Decode(index)
	}
	if err != nil {
		return nil, damaged("Parquet", err)
	} else if index.Encryption != nil {
		return nil, errEncrypted
	}
	return index, nil
}

// checkColumn looks at how a flat column is stored, and says what it holds if that cannot be read.
func checkColumn(input *io.SectionReader, file *parquet.File, column *parquet.Column, spelled spelling) (unreadable string, err error) {
	for _, group := range file.Metadata().RowGroups {
		chunk := group.Columns[column.Index()]
		switch {
		case chunk.MetaData.Codec == format.LZO:
			return "values compressed with LZO", nil
		case chunk.FilePath != "":
			return "", errors.New("this file only lists the parts of a Parquet table: name the folder that holds them")
		}
		start := chunk.MetaData.DataPageOffset
		if offset := chunk.MetaData.DictionaryPageOffset; offset != 0 {
			start = offset
		}
		if err := checkChunk(io.NewSectionReader(input, start, chunk.MetaData.TotalCompressedSize)); err != nil {
			return "", err
		}
	}
	if spelled.mayBeBinary && startsWithBinary(file, column) {
		return binaryData, nil
	}
	return "", nil
}

// checkChunk reads every page header first, because the library allocates whatever a header asks for.
func checkChunk(chunk *io.SectionReader) error {
	for at := int64(0); at < chunk.Size(); {
		var header format.PageHeader
		counted := &countingReader{Reader: io.NewSectionReader(chunk, at, chunk.Size()-at)}
		buffered := bufio.NewReaderSize(counted, 256)
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&header); err != nil {
			return damaged("Parquet", err)
		}
		at += counted.count - int64(buffered.Buffered()) + int64(header.CompressedPageSize)
		values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
		if header.CompressedPageSize < 0 || at > chunk.Size() {
			return damaged("Parquet", "a page overruns the size that is listed for its column")
		}
		if max(header.UncompressedPageSize, header.CompressedPageSize) > maxPageBytes || values > maxPageBytes/8 {
			return fmt.Errorf("a Parquet page is over the limit of %d MiB: write the file with smaller pages", maxPageBytes>>20)
		}
	}
	return nil
}

// startsWithBinary judges a column of bare bytes by its first rows, since Impala and old Spark store text so.
func startsWithBinary(file *parquet.File, column *parquet.Column) bool {
	rows := parquetRows{groups: file.RowGroups(), fields: make([]string, 1),
		columns: []parquetColumn{{leaf: column.Index(), spelling: spelling{spell: appendPhysical, mayBeBinary: true}}}}
	defer func() { _ = rows.closeGroup() }()
	for range sampleRows {
		if _, err := rows.next(); err != nil {
			return errors.Is(err, errBinary) // the read proper meets any other error again
		}
	}
	return false
}

const binaryData = "binary data"

var errBinary = errors.New(binaryData)

func isText(value []byte) bool {
	return utf8.Valid(value) && !bytes.ContainsFunc(value, func(r rune) bool { return r < '\t' || r > '\r' && r < ' ' })
}
