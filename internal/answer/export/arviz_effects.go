package export

import (
	"path"
	"strings"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/fit/chainlog"
	"github.com/warmchain/warmchain/internal/model/effects"
)

// writeEffects writes those of the groups and of time, on the scale of the outputs that they add to.
func (t *tree) writeEffects(group string) {
	if t.spec.Effects.Keys() == 0 {
		return
	}
	schema, locations := t.manifest.Schema, t.spec.Locations()
	outputs := axis{"effect_output", len(locations)}
	writeVector(t.zarrStore, group, outputs.name, outputs.name, pick.At(t.outputNames(), locations))
	named := func(name string, key *dataset.Key) axis {
		var names []string
		for _, labels := range key.Names {
			names = append(names, strings.Join(labels, ", "))
		}
		writeVector(t.zarrStore, group, name, name, names)
		return axis{name, len(names)}
	}
	timed := func(name string, knots int) axis {
		times := make([]float64, knots)
		for knot := range times {
			times[knot] = schema.Time.First + (schema.Time.Last-schema.Time.First)*float64(knot)/float64(knots-1)
		}
		writeVector(t.zarrStore, group, name, name, times)
		return axis{name, knots}
	}
	for _, part := range effects.New(t.spec.Effects, locations).Parts() {
		write := func(name string, skipped, count int, axes ...axis) {
			perDraw(t, path.Join(group, part.Name+name), append([]axis{outputs}, axes...), func(to []float32, draws *chainlog.Draws, draw int) []float32 {
				for _, first := range part.Firsts {
					to = append(to, draws.At(draw)[t.spec.NetworkDim()+first+skipped:][:count]...)
				}
				return to
			})
		}
		var axes []axis
		switch part.Name {
		case "group":
			axes = []axis{named("group", schema.Group)}
		case "series":
			axes = []axis{named("series", schema.Series), timed("series_time", part.Knots)}
		default:
			axes = []axis{timed(part.Name+"_time", part.Paths*part.Knots)}
		}
		write("_effect", part.Scales, part.Paths*part.Knots, axes...)
		write("_log_scale", 0, part.Scales, axis{part.Name + "_scale", part.Scales})
	}
}
