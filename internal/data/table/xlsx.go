package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// book is what the sheets of a workbook share.
type book struct {
	parts       map[string]*zip.File // by name in lower case
	sheets      []sheetEntry
	from1904    bool
	recalculate bool         // the writer asks Excel to work out every formula on opening
	formats     []cellFormat // by style
	texts       []string
}

type sheetEntry struct {
	name, part string
	hidden     bool
}

func (r *Reader) startWorkbook(file *io.SectionReader, options Options) error {
	b, err := openBook(file)
	if err != nil {
		return err
	}
	entries, err := b.sheetsToTry(options.Sheet)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		r.dialect.Sheet, r.empty = entry.name, emptyRows{}
		if r.sheet, err = b.openSheet(entry.part, r, options.SkipLines); err != nil {
			return err
		}
		r.source = r.sheet
		if err := r.findLayout(sampleRows, options); !errors.Is(err, io.EOF) {
			r.closers = append(r.closers, r.sheet.part.Close)
			if len(entries) > 1 {
				r.note("read sheet %s, one of %d (--sheet chooses another)", cell.Quote(entry.name), len(entries))
			}
			return err
		}
		_ = r.sheet.part.Close()
	}
	return io.EOF
}

// openBook refuses a zip file that is no workbook or would swell too far. archive/zip holds it to its stated sizes.
func openBook(file *io.SectionReader) (*book, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged(formatXLSX, err)
	}
	b := &book{parts: map[string]*zip.File{}}
	var size int64
	index := ""
	for _, part := range archive.File {
		name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
		b.parts[name], size = part, size+int64(min(part.UncompressedSize64, maxUnpacked+1))
		if strings.HasPrefix(name, "xl") && strings.HasSuffix(name, "workbook.xml") {
			index = name
		}
	}
	switch {
	case index == "":
		return nil, errors.New("this zip file is not an xlsx workbook: unpack it, or save the table as CSV or xlsx")
	case max(size, file.Size()) > maxUnpacked:
		return nil, fmt.Errorf("the workbook unpacks to over the limit of %d GiB: save the table as CSV or Parquet", maxUnpacked>>30)
	}
	if err := checkExpansion(file.Size(), size); err != nil {
		return nil, err
	}
	return b, b.readIndex(index)
}

// link is a relationship of one part to another (ECMA-376, part 2).
type link struct{ id, kind, target string }

var errManyLinks = limitError(fmt.Sprintf("%d sheets, tables or styles", maxBookEntries))

// links returns those from a part that lead to another part.
func (b *book) links(from string) (links []link, err error) {
	folder, name := path.Split(from)
	err = eachTag(b.parts[folder+"_rels/"+name+".rels"], func(_ *xmlPart, tag xml.StartElement) error {
		target, absolute := strings.CutPrefix(strings.ToLower(attribute(tag, "Target")), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		if b.parts[target] != nil {
			links = append(links, link{attribute(tag, "Id"), path.Base(attribute(tag, "Type")), target})
		}
		if len(links) > maxBookEntries {
			return errManyLinks
		}
		return nil
	})
	return links, err
}

func (b *book) readIndex(index string) error {
	links, err := b.links(index)
	if err != nil {
		return err
	}
	byID, byKind := map[string]string{}, map[string]string{"styles": "xl/styles.xml", "sharedStrings": "xl/sharedstrings.xml"}
	for _, l := range links {
		byID[l.id], byKind[l.kind] = l.target, l.target
	}
	err = eachTag(b.parts[index], func(_ *xmlPart, tag xml.StartElement) error {
		switch tag.Name.Local {
		case "workbookPr":
			b.from1904 = b.from1904 || flagAttribute(tag, "date1904")
		case "calcPr":
			b.recalculate = flagAttribute(tag, "fullCalcOnLoad")
		case "sheet":
			hidden := strings.HasSuffix(strings.ToLower(attribute(tag, "state")), "hidden")
			b.sheets = append(b.sheets, sheetEntry{attribute(tag, "name"), byID[attribute(tag, "id")], hidden})
		}
		if len(b.sheets) > maxBookEntries {
			return errManyLinks
		}
		return nil
	})
	if err == nil {
		b.formats, err = readFormats(b.parts[byKind["styles"]])
	}
	if err != nil {
		return err
	}
	return b.readTexts(b.parts[byKind["sharedStrings"]])
}

// readTexts loads the strings that cells refer to by number.
func (b *book) readTexts(file *zip.File) error {
	var text []byte
	size := 0
	return eachTag(file, func(p *xmlPart, tag xml.StartElement) (err error) {
		if tag.Name.Local != "si" {
			return nil
		}
		if text, err = p.appendString(text[:0]); err != nil {
			return err
		}
		const overhead = 16 // of a string, in bytes
		if size += overhead + len(text); size > maxSharedText {
			return limitError(fmt.Sprintf("%d MiB of different texts", maxSharedText>>20))
		}
		b.texts = append(b.texts, unescapeCell(string(text)))
		return nil
	})
}

// sheetsToTry returns the sheet asked for, or else all that are visible.
func (b *book) sheetsToTry(wanted string) ([]sheetEntry, error) {
	var visible []sheetEntry
	var names []string
	for _, entry := range b.sheets {
		if wanted != "" && strings.EqualFold(cell.Clean(entry.name), cell.Clean(wanted)) {
			return []sheetEntry{entry}, nil
		}
		if names = append(names, entry.name); !entry.hidden {
			visible = append(visible, entry)
		}
	}
	if wanted == "" {
		return visible, nil
	}
	if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(names) {
		return b.sheets[n-1 : n], nil
	}
	return nil, fault.Errorf("there is no sheet %s: give {sheet} one of %q", cell.Quote(wanted), names)
}
