package chart

import (
	"fmt"
	"image/color"
	"regexp"
	"slices"
	"strings"
)

// A twin is a colour, and what stands for it on a dark page.
type twin struct {
	light color.NRGBA
	dark  string
}

var twins = []twin{
	{color.NRGBA{0xff, 0xff, 0xff, 0xff}, "var(--page, #000)"}, {Ink, "#ccd3de"}, {Grey, "#8490a1"}, {faint, "#2a313d"},
	{Palette[0], "#5b9df5"}, {Palette[1], "#f5924e"}, {Palette[2], "#2fc79d"}, {Palette[3], "#dc8cc6"},
	{Palette[4], "#a8dcf7"}, {Palette[5], "#e5c438"}, {Palette[6], "#b8957a"}, {Palette[7], "#aab3c0"},
}

// DarkColours are the CSS declarations with which a dark page recolours its Themed figures and their keys. White becomes its --page.
func DarkColours() string {
	var css strings.Builder
	for i, t := range twins {
		fmt.Fprintf(&css, "--c%d: %s; ", i, t.dark)
	}
	return css.String()
}

// themed is a CSS colour that follows DarkColours. Fading moves a colour's channels by a step or two.
func themed(c color.NRGBA) string {
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 2 }
	hex := fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
	if at := slices.IndexFunc(twins, func(t twin) bool { return near(t.light.R, c.R) && near(t.light.G, c.G) && near(t.light.B, c.B) }); at >= 0 {
		return fmt.Sprintf("var(--c%d,%s)", at, hex)
	}
	return hex
}

// A text's quotes are escaped, so none can pass for a style.
var styleAttribute, hexColour = regexp.MustCompile(`style="[^"]*"`), regexp.MustCompile(`#[0-9A-F]{6}`)

// Themed is SVG for a page that may be dark.
func (f Figure) Themed() string {
	done := map[string]string{}
	return styleAttribute.ReplaceAllStringFunc(f.SVG(), func(style string) string {
		if done[style] == "" {
			done[style] = hexColour.ReplaceAllStringFunc(style, func(hex string) string {
				var c color.NRGBA
				_, _ = fmt.Sscanf(hex, "#%02X%02X%02X", &c.R, &c.G, &c.B) // the pattern has matched
				return themed(c)
			})
		}
		return done[style]
	})
}
