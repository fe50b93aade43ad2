package table

import (
	"archive/zip"
	"encoding/xml"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// cellFormat is what a number format shows a cell to be, since a workbook stores dates and times as numbers of days.
type cellFormat uint8

const (
	generalFormat cellFormat = iota
	dateFormat
	clockFormat
	elapsedFormat
)

// readFormats returns the format of each style.
func readFormats(styles *zip.File) (formats []cellFormat, err error) {
	custom, section := map[int]cellFormat{}, ""
	err = eachTag(styles, func(p *xmlPart, tag xml.StartElement) error {
		switch id := numberAttribute(tag, "numFmtId"); {
		case p.depth == 2:
			section = tag.Name.Local
		case section == "numFmts" && attribute(tag, "formatCode") != "":
			custom[id] = customFormat(attribute(tag, "formatCode"))
		case section == "cellXfs" && tag.Name.Local == "xf":
			format, ok := custom[id]
			if !ok {
				format = builtInFormat(id)
			}
			formats = append(formats, format)
		}
		if max(len(custom), len(formats)) > maxBookEntries {
			return errManyLinks
		}
		return nil
	})
	return formats, err
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general`)
	elapsedUnit    = regexp.MustCompile(`\[(h+|m+|s+)\]`)
)

func customFormat(code string) cellFormat {
	switch code = formatLiterals.ReplaceAllString(strings.ToLower(code), ""); {
	case elapsedUnit.MatchString(code):
		return elapsedFormat
	case strings.ContainsAny(code, "yd"):
		return dateFormat
	case strings.Contains(code, "h"):
		return clockFormat
	case strings.Contains(code, "s"): // no time of day is shown without its hour
		return elapsedFormat
	case strings.Contains(code, "m"):
		return dateFormat
	}
	return generalFormat
}

// builtInFormat follows ECMA-376, 18.8.30.
func builtInFormat(id int) cellFormat {
	switch {
	case id >= 45 && id <= 47:
		return elapsedFormat
	case id >= 18 && id <= 21, id == 32, id == 33:
		return clockFormat
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return dateFormat
	}
	return generalFormat
}

// spellNumber spells out a stored number whose style makes it a date, a time or a duration.
func (b *book) spellNumber(exact string, style int) string {
	if style < 0 || style >= len(b.formats) || b.formats[style] == generalFormat {
		return exact
	}
	days, err := strconv.ParseFloat(exact, 64)
	if err != nil || math.IsNaN(days) || math.Abs(days) > 3e6 {
		return exact
	}
	// A serial number holds about a microsecond, so round to the millisecond that Excel itself keeps.
	milliseconds := int64(math.Round(days * 86400e3))
	switch format := b.formats[style]; {
	case format == elapsedFormat:
		return formatDuration(milliseconds, time.Millisecond)
	case days < 0:
		return exact
	case days < 1 && !b.from1904 || format == clockFormat && days < 1000.0/24:
		return cell.FormatClock(time.Duration(milliseconds) * time.Millisecond)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if b.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 {
		epoch = epoch.AddDate(0, 0, 1) // Excel counts a 29 February 1900
	}
	return cell.FormatTime(time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC())
}

var escapedCharacter = regexp.MustCompile(`_x[0-9a-fA-F]{4}_`)

// unescapeCell restores the characters that XML cannot hold, which a workbook writes as _x000D_.
func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return strings.TrimSuffix(string(rune(code)), unsavedResult)
	})
}
