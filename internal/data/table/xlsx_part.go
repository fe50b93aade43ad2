package table

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// limitError is a workbook's passing a limit, as against its being damaged.
type limitError string

func (e limitError) Error() string {
	return "the workbook is over the limit of " + string(e) + ": save the table as CSV or Parquet"
}

// workbookError reports a failure to read a part.
func workbookError(err error) error {
	if limit := limitError(""); errors.As(err, &limit) {
		return limit
	}
	return damaged(formatXLSX, err)
}

// xmlPart streams the tags of one file in a workbook, within limits on the memory and time that they take.
// Spreadsheet libraries load a whole sheet to find its merged cells, and bound neither.
type xmlPart struct {
	io.Closer
	input   *countingReader
	decoder *xml.Decoder
	depth   int
	spare   int64 // how many more tags may come without a value

	tokenStart, elementStart int64
}

func openPart(file *zip.File) (*xmlPart, error) {
	input, err := file.Open()
	if err != nil {
		return nil, err
	}
	p := &xmlPart{Closer: input, input: &countingReader{Reader: input}}
	p.spare = freeEmptyTags + emptyTagsPerByte*int64(min(file.CompressedSize64, maxUnpacked))
	p.decoder = xml.NewDecoder(bufio.NewReaderSize(p, 32<<10))
	p.decoder.CharsetReader = charset.NewReaderLabel
	return p, nil
}

func (p *xmlPart) Read(out []byte) (int, error) {
	switch {
	case p.input.count > p.tokenStart+maxTokenBytes:
		return 0, limitError(fmt.Sprintf("%d MiB of XML for one cell's text or one tag", maxTokenBytes>>20))
	case p.input.count > p.elementStart+maxElementBytes:
		return 0, limitError(fmt.Sprintf("%d MiB of XML for one row or shared text", maxElementBytes>>20))
	}
	return p.input.Read(out)
}

func (p *xmlPart) token() (xml.Token, error) {
	p.tokenStart = p.input.count
	token, err := p.decoder.RawToken()
	if errors.Is(err, io.EOF) && p.depth > 0 {
		return nil, io.ErrUnexpectedEOF
	}
	switch token.(type) {
	case xml.StartElement:
		p.depth++
		p.spare--
	case xml.EndElement:
		p.depth--
	case xml.Comment, xml.ProcInst, xml.Directive:
		p.spare--
	}
	switch {
	case p.depth > maxTagDepth:
		return nil, limitError(fmt.Sprintf("%d tags inside one another", maxTagDepth))
	case p.spare < 0:
		return nil, limitError(fmt.Sprintf("%d tags that hold no value, and %d more for each packed byte", freeEmptyTags, emptyTagsPerByte))
	}
	return token, err
}

// nextTag returns the next opening tag at any depth, or io.EOF. Its element then has maxElementBytes in which to end.
func (p *xmlPart) nextTag() (xml.StartElement, error) {
	for {
		p.elementStart = p.input.count
		token, err := p.token()
		if tag, ok := token.(xml.StartElement); ok || err != nil {
			return tag, err
		}
	}
}

// children visits the tags directly inside the one just opened, and passes over what visit leaves unread.
func (p *xmlPart) children(visit func(xml.StartElement) error) error {
	for depth := p.depth; p.depth >= depth; {
		token, err := p.token()
		if tag, ok := token.(xml.StartElement); ok && p.depth == depth+1 {
			err = visit(tag)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// appendText appends the text inside the tag just opened.
func (p *xmlPart) appendText(text []byte) ([]byte, error) {
	from := len(text)
	for depth := p.depth; p.depth >= depth; {
		token, err := p.token()
		if err != nil {
			return nil, err
		}
		if data, ok := token.(xml.CharData); ok {
			text = append(text, data...)
		}
	}
	if len(text) > from {
		p.spare += 4 // a value takes a row, a cell and at most two tags more
	}
	return text, nil
}

// appendString appends the runs of a string (ECMA-376, 18.4), without the phonetic guides of Japanese.
func (p *xmlPart) appendString(text []byte) ([]byte, error) {
	err := p.children(func(tag xml.StartElement) (err error) {
		switch tag.Name.Local {
		case "t":
			text, err = p.appendText(text)
		case "r":
			text, err = p.appendString(text)
		}
		return err
	})
	return text, err
}

// eachTag visits every opening tag of a part.
func eachTag(file *zip.File, visit func(*xmlPart, xml.StartElement) error) error {
	if file == nil {
		return nil
	}
	p, err := openPart(file)
	if err != nil {
		return workbookError(err)
	}
	defer func() { _ = p.Close() }()
	for {
		tag, err := p.nextTag()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = visit(p, tag)
		}
		if err != nil {
			return workbookError(err)
		}
	}
}

func attribute(tag xml.StartElement, name string) string {
	for _, a := range tag.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// numberAttribute is 0 if the attribute is absent.
func numberAttribute(tag xml.StartElement, name string) int {
	text := attribute(tag, name)
	if text == "" {
		return 0
	}
	n, _ := strconv.Atoi(text)
	return n
}

func flagAttribute(tag xml.StartElement, name string) bool {
	text := attribute(tag, name)
	return text == "1" || strings.EqualFold(text, "true")
}
