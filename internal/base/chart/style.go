package chart

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The colours, which are near Okabe and Ito's, and so survive colour blindness.
var (
	Blue   = color.NRGBA{0x1f, 0x63, 0xb5, 0xff}
	Orange = color.NRGBA{0xdd, 0x6b, 0x20, 0xff}
	Ink    = color.NRGBA{0x3b, 0x44, 0x52, 0xff}
	Grey   = color.NRGBA{0x98, 0xa2, 0xb0, 0xff}
	// Palette tells series apart, such as chains or classes.
	Palette = [...]color.NRGBA{
		Blue, Orange, {0x00, 0x9e, 0x73, 0xff}, {0xb5, 0x5c, 0x9e, 0xff},
		{0x56, 0xb4, 0xe9, 0xff}, {0xc9, 0xa2, 0x00, 0xff}, {0x6b, 0x4f, 0x3a, 0xff}, {0x55, 0x5f, 0x6e, 0xff},
	}

	faint = color.NRGBA{0xe8, 0xeb, 0xf0, 0xff}
)

// Faded gives a colour an opacity from 0 to 1.
func Faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// Key is one entry of a legend.
type Key struct {
	Name   string
	Colour color.NRGBA
	Dashed bool
}

// CSS is the key's colour, for a page that sets the legend itself.
func (k Key) CSS() string { return themed(k.Colour) }

func pen(colour color.Color, width float64, dashed bool) draw.LineStyle {
	style := draw.LineStyle{Color: colour, Width: vg.Length(width)}
	if dashed {
		style.Dashes = []vg.Length{4, 3}
	}
	return style
}

// textSize is readable on a phone, where a point is about a pixel.
const textSize = 11

func lettering(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: Ink, XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
		Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
	}
}

// fitted makes a text one line that XML can hold, and cuts it to a width.
func fitted(style text.Style, line string, room vg.Length) string {
	const mostRunes = 200 // bounds the measuring
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, line))
	for len(runes) > mostRunes || len(runes) > 1 && style.Width(string(runes)) > room {
		runes = append(runes[:min(len(runes)-2, mostRunes-1)], '…')
	}
	return string(runes)
}
