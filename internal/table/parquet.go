package table

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/warmchain/warmchain/internal/table/cell"
)

// parquetRows spells out the flat columns of a Parquet file, one row group at a time.
type parquetRows struct {
	groups []parquet.RowGroup
	rows   parquet.Rows
	owed   int64 // rows that the current group has yet to give
	leaves map[int]parquetColumn
	batch  []parquet.Row
	unread []parquet.Row
	fields []string
	text   []byte // the current row's fields, end to end
	line   int
}

type parquetColumn struct {
	field int
	spell speller
}

func (r *Reader) startParquet(input *io.SectionReader) (err error) {
	defer survive("Parquet", &err)
	if err := checkFooter(input); err != nil {
		return err
	}
	file, err := parquet.OpenFile(input, input.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damaged("Parquet", err)
	}
	source := &parquetRows{groups: file.RowGroups(), leaves: map[int]parquetColumn{}, batch: make([]parquet.Row, 64)}
	var names []string
	for _, column := range file.Root().Columns() {
		switch {
		case strings.HasPrefix(column.Name(), "__index_level_"): // the row numbers of pandas
		case !column.Leaf() || column.Repeated():
			r.note("left out column %s, which holds lists or records", cell.Quote(column.Name()))
		default:
			source.leaves[column.Index()] = parquetColumn{len(names), newSpeller(column.Type())}
			names = append(names, column.Name())
		}
	}
	if len(names) == 0 {
		return io.EOF
	}
	if err := checkSize(1, len(names), 0, 0); err != nil {
		return err
	}
	if err := checkPages(input, file.Metadata()); err != nil {
		return err
	}
	source.fields = make([]string, len(names))
	r.setColumns(names)
	r.source, r.closers = source, append(r.closers, source.closeGroup)
	return nil
}

// checkFooter bounds the index at the end of the file, which the library reads whole.
func checkFooter(input *io.SectionReader) error {
	var tail [8]byte
	if _, err := input.ReadAt(tail[:], input.Size()-8); err != nil || string(tail[4:]) != "PAR1" {
		return damaged("Parquet", "it does not end as Parquet does")
	}
	if size := int64(binary.LittleEndian.Uint32(tail[:])); size > min(input.Size(), maxPageBytes) {
		return damaged("Parquet", "its index is too long")
	}
	return nil
}

// checkPages reads every page header first, because the library allocates whatever a header asks for.
func checkPages(input *io.SectionReader, metadata *format.FileMetaData) error {
	for _, group := range metadata.RowGroups {
		for _, column := range group.Columns {
			start := column.MetaData.DataPageOffset
			if offset := column.MetaData.DictionaryPageOffset; offset != 0 {
				start = offset
			}
			if err := checkChunk(io.NewSectionReader(input, start, column.MetaData.TotalCompressedSize)); err != nil {
				return err
			}
		}
	}
	return nil
}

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
			return damaged("Parquet", "a page overruns its column")
		}
		if max(header.UncompressedPageSize, header.CompressedPageSize) > maxPageBytes || values > maxPageBytes/8 {
			return fmt.Errorf("a Parquet page is over the limit of %d MiB: write the file with smaller pages", maxPageBytes>>20)
		}
	}
	return nil
}

func (p *parquetRows) next() (_ Record, err error) {
	defer survive("Parquet", &err)
	for {
		if err := p.fill(); err != nil {
			return Record{}, err
		}
		row := p.unread[0]
		p.unread = p.unread[1:]
		p.line++
		clear(p.fields)
		p.text = p.text[:0]
		for _, value := range row {
			if column, ok := p.leaves[value.Column()]; ok && !value.IsNull() {
				from := len(p.text)
				p.text = column.spell(p.text, value)
				p.fields[column.field] = borrowed(p.text[from:])
				if err := checkSize(p.line, column.field+1, len(p.text)-from, len(p.text)); err != nil {
					return Record{}, err
				}
			}
		}
		if len(p.text) > 0 || len(p.fields) == 1 {
			return Record{Line: p.line, Fields: p.fields}, nil
		}
	}
}

// fill makes sure that there is an unread row.
func (p *parquetRows) fill() error {
	for len(p.unread) == 0 {
		if p.rows == nil {
			if len(p.groups) == 0 {
				return io.EOF
			}
			p.rows, p.owed, p.groups = p.groups[0].Rows(), p.groups[0].NumRows(), p.groups[1:]
		}
		n, err := p.rows.ReadRows(p.batch)
		if err != nil && !errors.Is(err, io.EOF) {
			return damaged("Parquet", err)
		}
		p.unread, p.owed = p.batch[:n], p.owed-int64(n)
		if p.owed < 0 || n == 0 && p.owed > 0 {
			return damaged("Parquet", "it does not hold the rows that it lists")
		}
		if n == 0 {
			if err := p.closeGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parquetRows) closeGroup() error {
	rows := p.rows
	if p.rows = nil; rows == nil {
		return nil
	}
	return rows.Close()
}
