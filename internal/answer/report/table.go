package report

import (
	"strings"
	"unicode"
)

// longestUnbroken is in digits' widths. A longer text may break anywhere, unless it is a number.
const longestUnbroken = 12

type table struct {
	Title, Reading string
	Head           []string
	Rows           [][]cell
	Class          string
}

type cell struct {
	Text, Class string
	// Bar and Shade, from 0 to 1, draw the value behind the text.
	Bar, Shade float64
}

func cells(texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// widthOf is about that of a text, in digits.
func widthOf(text string) (width int) {
	for _, r := range text {
		if width++; r >= 0x2e80 || strings.ContainsRune("WMmw@", r) {
			width++
		}
	}
	return width
}

func breaks(text string) bool {
	return widthOf(text) > longestUnbroken && strings.ContainsFunc(text, unicode.IsLetter)
}

// Needs is the width, in digits, below which the page sets each row as a block, so that nothing is cut off.
func (t table) Needs() (width int) {
	const padding = 2
	for column, head := range t.Head {
		widest := 0
		for word := range strings.FieldsSeq(head) {
			widest = max(widest, min(widthOf(word), longestUnbroken))
		}
		for _, row := range t.Rows {
			if text := row[column].Text; breaks(text) {
				widest = max(widest, longestUnbroken)
			} else {
				widest = max(widest, widthOf(text))
			}
		}
		width += widest + padding
	}
	return width
}

// Label is the heading of a column, if there is one.
func (t table) Label(column int) string {
	if column < len(t.Head) {
		return t.Head[column]
	}
	return ""
}
