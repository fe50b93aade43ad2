package table

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// parquetRows spells out the readable columns of a Parquet file, one row group at a time.
type parquetRows struct {
	columns []parquetColumn
	leftOut []leftOutColumn
	groups  []parquet.RowGroup
	owed    int64 // rows that the current group has yet to give
	fields  []string
	text    []byte // the current row's fields, end to end
	line    int
}

type parquetColumn struct {
	name string
	leaf int
	spelling

	values        parquet.ColumnChunkValueReader
	batch, unread []parquet.Value
}

func (r *Reader) startParquet(input *io.SectionReader) error {
	rows, err := openParquet(input)
	if err != nil {
		return err
	}
	r.source, r.closers = rows, append(r.closers, rows.closeGroup)
	r.describeParquet(rows, nil)
	return nil
}

// describeParquet takes the columns of a file, and then those that its folders' names give.
func (r *Reader) describeParquet(rows *parquetRows, partitions []string) {
	var names []string
	for _, column := range rows.columns {
		names, r.dialect.Stored = append(names, column.name), append(r.dialect.Stored, column.Stored)
		if column.remark != "" {
			r.note("column %s %s", cell.Quote(column.name), column.remark)
		}
	}
	r.setColumns(append(names, partitions...))
	r.dialect.Stored = append(r.dialect.Stored, make([]Stored, len(partitions))...)
	r.dialect.RealNulls, r.leftOut = true, rows.leftOut
	for _, column := range rows.leftOut {
		r.note("left out column %s, which holds %s", cell.Quote(column.name), column.holds)
	}
}

func openParquet(input *io.SectionReader) (_ *parquetRows, err error) {
	defer survive("Parquet", &err)
	index, err := readFooter(input)
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(input, input.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), lenientCodecs)
	if err != nil {
		return nil, damaged("Parquet", err)
	}
	if err := checkSize(1, len(file.Root().Columns()), 0, 0); err != nil {
		return nil, err
	}
	p := &parquetRows{groups: file.RowGroups()}
	if err := p.chooseColumns(input, file, index); err != nil {
		return nil, err
	}
	switch {
	case len(p.columns) == 0 && len(p.leftOut) > 0:
		return nil, fmt.Errorf("no column can be read (%s holds %s): save the table with columns of numbers, dates or text",
			cell.Quote(p.leftOut[0].name), p.leftOut[0].holds)
	case len(p.columns) == 0:
		return nil, io.EOF
	}
	p.fields = make([]string, len(p.columns))
	return p, nil
}

func (p *parquetRows) chooseColumns(input *io.SectionReader, file *parquet.File, index *footer) error {
	hints, err := readHints(file, index)
	if err != nil {
		return err
	}
	for _, column := range file.Root().Columns() {
		name := column.Name()
		spelled, unreadable := chooseSpelling(column, hints[name])
		if unreadable == "" {
			if unreadable, err = checkColumn(input, file, column, spelled); err != nil {
				return err
			}
		}
		chosen := parquetColumn{name: name, leaf: column.Index(), spelling: spelled}
		switch {
		case unreadable != "":
			p.leftOut = append(p.leftOut, leftOutColumn{name, unreadable})
		case !isUnnamedIndex(name):
			p.columns = append(p.columns, chosen)
		case spelled.isTime:
			// It gets the place and the name that it has when pandas writes the same frame as CSV.
			if name == "__index_level_0__" && file.Root().Column("c1") == nil {
				chosen.name = "c1"
			}
			chosen.remark = "is the index of pandas, which has no name"
			p.columns = slices.Insert(p.columns, 0, chosen)
		case column.Type().Kind() != parquet.Int64: // row numbers need no mention
			p.leftOut = append(p.leftOut, leftOutColumn{name, "an index of pandas that has no name (name it to keep it)"})
		}
	}
	return nil
}

func (p *parquetRows) next() (_ Record, err error) {
	defer survive("Parquet", &err)
	for p.owed <= 0 {
		if err := p.nextGroup(); err != nil {
			return Record{}, err
		}
	}
	p.owed--
	p.line++
	p.text = p.text[:0]
	for i := range p.columns {
		column, from := &p.columns[i], len(p.text)
		value, err := column.next()
		if errors.Is(err, io.EOF) {
			err = column.damaged("it has fewer rows than the file lists")
		}
		if err != nil {
			return Record{}, err
		}
		if !value.IsNull() {
			if column.mayBeBinary && !isText(value.ByteArray()) {
				return Record{}, errorAt(p.line, "column %s holds %w: leave it out of the file", cell.Quote(column.name), errBinary)
			}
			p.text = column.spell(p.text, value)
		}
		p.fields[i] = borrowed(p.text[from:])
		if err := checkSize(p.line, i+1, len(p.text)-from, len(p.text)); err != nil {
			return Record{}, err
		}
	}
	return Record{Line: p.line, Fields: p.fields}, nil
}

func (p *parquetRows) nextGroup() error {
	for i := range p.columns {
		if column := &p.columns[i]; column.values != nil {
			if _, err := column.next(); err == nil {
				return column.damaged("it has more rows than the file lists")
			}
		}
	}
	if err := p.closeGroup(); err != nil {
		return err
	}
	if len(p.groups) == 0 {
		return io.EOF
	}
	chunks := p.groups[0].ColumnChunks()
	p.owed, p.groups = p.groups[0].NumRows(), p.groups[1:]
	for i := range p.columns {
		p.columns[i].open(chunks)
	}
	return nil
}

func (p *parquetRows) closeGroup() error {
	var errs []error
	for i := range p.columns {
		if column := &p.columns[i]; column.values != nil {
			errs, column.values = append(errs, column.values.Close()), nil
		}
	}
	return errors.Join(errs...)
}

func (c *parquetColumn) open(chunks []parquet.ColumnChunk) {
	if c.batch == nil {
		c.batch = make([]parquet.Value, 64)
	}
	c.values, c.unread = parquet.NewColumnChunkValueReader(chunks[c.leaf]), nil
}

// next returns a value that is valid until the next call, or io.EOF at the end of the row group.
func (c *parquetColumn) next() (parquet.Value, error) {
	if len(c.unread) == 0 {
		n, err := c.values.ReadValues(c.batch)
		if n == 0 && errors.Is(err, io.EOF) {
			return parquet.Value{}, io.EOF
		} else if n == 0 {
			return parquet.Value{}, c.damaged(err)
		}
		c.unread = c.batch[:n]
	}
	value := c.unread[0]
	c.unread = c.unread[1:]
	return value, nil
}

func (c *parquetColumn) damaged(cause any) error {
	return damaged("Parquet", fmt.Sprintf("column %s: %v", cell.Quote(c.name), cause))
}
