package report

import (
	"html/template"
	"image/color"

	"github.com/warmchain/warmchain/internal/base/chart"
)

// A chart is drawn at about its size on a phone, so that its text stays readable there.
func asFigure(c *chart.Chart) template.HTML { return template.HTML(c.Sized(360, 250).Themed()) }
func asPanel(c *chart.Chart) template.HTML  { return template.HTML(c.Sized(310, 200).Themed()) }

func keyOf(name string, colour color.NRGBA) chart.Key { return chart.Key{Name: name, Colour: colour} }
