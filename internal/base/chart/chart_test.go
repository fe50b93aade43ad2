package chart

import (
	"bytes"
	"encoding/xml"
	"image/color"
	"image/png"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/warmchain/warmchain/internal/base/random"
)

func labelsOf(ticks []plot.Tick) (labels []string) {
	for _, tick := range ticks {
		labels = append(labels, tick.Label)
	}
	return labels
}

// textsOf parses a figure's SVG, and returns the text that it shows.
func textsOf(t *testing.T, f Figure) []string {
	t.Helper()
	var parsed struct {
		XMLName xml.Name `xml:"svg"`
		Texts   []string `xml:"g>text"`
		Turned  []string `xml:"g>g>text"`
	}
	svg := f.SVG()
	if err := xml.Unmarshal([]byte(svg), &parsed); err != nil || !strings.HasPrefix(svg, "<svg") {
		t.Fatalf("%v in %.500s", err, svg)
	}
	if bad := regexp.MustCompile(`NaN|Inf`).FindString(regexp.MustCompile(`base64,[^"]*`).ReplaceAllString(svg, "")); bad != "" {
		t.Errorf("the figure holds %s", bad)
	}
	if strings.Count(svg, "<text textLength=") != strings.Count(svg, "</text>") {
		t.Error("a text has no width of its own")
	}
	return append(parsed.Texts, parsed.Turned...)
}

func TestTickLabelsReadAsTheirValuesAtAnyScale(t *testing.T) {
	ranges := [][2]float64{{0, 1}, {-3.2, 7}, {1e9 - 2, 1e9 + 3}, {-4e9, 9e9}, {1e-9, 4e-9}, {-4.6135, -4.6125}, {1e100, 3e100}, {1e-30, 3e-30}}
	rng := random.New(1, "ranges")
	for range 500 {
		width := math.Pow(10, 40*rng.Float64()-20)
		low := width * rng.NormFloat64() * math.Pow(10, 6*rng.Float64()-1)
		ranges = append(ranges, [2]float64{low, low + width})
	}
	for _, r := range ranges {
		ticks := new(Axis).ticks(r[0], r[1])
		if len(ticks) < 2 || len(ticks) > 7 {
			t.Errorf("%v has the ticks %q", r, labelsOf(ticks))
		}
		for _, tick := range ticks {
			read, err := strconv.ParseFloat(strings.NewReplacer("−", "-", ",", "", "M", "e6").Replace(tick.Label), 64)
			if err != nil || math.Abs(read-tick.Value) > 1e-6*(r[1]-r[0]) || len([]rune(tick.Label)) > 16 {
				t.Errorf("%v labels %v as %s", r, tick.Value, tick.Label)
			}
		}
	}
}

func TestEachScaleHasItsOwnLabels(t *testing.T) {
	for want, axis := range map[string]Axis{
		"0%|20%|40%|60%|80%|100%":       {Scale: Percent, Min: 0, Max: 1},
		"1|2":                           {Scale: Whole, Min: 1, Max: 2},
		"0|1|2":                         {Scale: Whole, Min: -0.5, Max: 2.5},
		"0|2|4|6|8":                     {Scale: Whole, Min: 0, Max: 8},
		"3":                             {Scale: Whole, Min: 3, Max: 3},
		"0.001|0.01|0.1|1|10":           {Scale: Log, Min: 0.0009, Max: 20},
		"0.0005|0.001|0.002|0.005|0.01": {Scale: Log, Min: 0.0003, Max: 0.011},
		"2024-01-01|2024-01-02|2024-01-03|2024-01-04|2024-01-05": {Scale: Date, Min: 19723, Max: 19727},
		"": {Scale: Bare, Min: 0, Max: 1},
	} {
		if got := strings.Join(labelsOf(axis.ticks(axis.ends(0.04))), "|"); got != want {
			t.Errorf("%+v has the ticks %s, want %s", axis, got, want)
		}
	}
}

func TestLongLabelsAreThinnedOnANarrowChart(t *testing.T) {
	count := func(width float64) int {
		c := New("", "")
		c.Segment(1e9, 0, 1e9+40, 1, Blue, 1)
		return len(c.plot(vg.Point{X: vg.Length(width), Y: 200}, textSize).X.Tick.Marker.Ticks(0, 0))
	}
	if wide, narrow := count(900), count(280); wide != 5 || narrow != 3 {
		t.Errorf("a wide chart has %d ticks, and a narrow one %d", wide, narrow)
	}
}

func TestAChartSurvivesValuesThatCannotBeDrawn(t *testing.T) {
	for _, values := range [][]float64{
		nil, {1}, {2, 2}, {math.NaN(), math.Inf(1)}, {0, math.MaxFloat64, 1}, {1e200, 1e200}, {-1e299, 1e299}, {0, 1e-320}, {1e-299, 1e299}, {1, 1 + 1e-15}, {1e18, 1e18 + 1e7},
	} {
		for scale := Plain; scale <= Bare; scale++ {
			c := New("x", "y")
			c.X.Scale, c.Y.Scale, c.Inset = scale, scale, New("", "")
			c.Line(values, values, Blue, 1)
			c.Dots(values, values, Blue, 1)
			c.Band(values, values, values, Blue)
			for _, value := range values {
				c.Phase("phase", value)
				c.Shades = &Shades{Min: values[0], Max: value}
			}
			textsOf(t, c.Sized(360, 250))
			c.Y.Min, c.Y.Max = 1e-20, 2e-20
			textsOf(t, c.Sized(360, 250))
		}
	}
}

func TestUsersTextStaysTextAndFits(t *testing.T) {
	const markup = `</text><b x="1">&`
	c := New(markup, markup)
	c.Title, c.Subtitle, c.Legend = markup, markup, []Key{{Name: markup}}
	c.Cells(1, 1, func(int, int) float64 { return 0 }, Shades{Label: markup})
	c.Phase(markup, 1)
	c.ListDown([]string{markup, "a\x00b\nc\xff", strings.Repeat("long ", 9999)})
	texts := textsOf(t, c.Sized(640, 400))
	if others := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == markup }); len(texts)-len(others) != 8 {
		t.Errorf("the markup should be text in 8 places: %q", texts)
	}
	cut := func(text string) bool {
		return strings.HasPrefix(text, "long") && strings.HasSuffix(text, "…") && len(text) < 70
	}
	if !slices.Contains(texts, "a b c\ufffd") || !slices.ContainsFunc(texts, cut) {
		t.Errorf("the names are %.100q", texts)
	}
}

func TestMarksLandWhereTheirValuesAre(t *testing.T) {
	bars, cells, shades := New("", ""), New("", ""), Shades{Min: 0, Max: 3}
	bars.X.Scale, bars.Y.Scale = Log, Bare
	bars.Bar(1, 1e3, 0, 1, Blue)
	bars.Bar(1e3, 1e6, 0.5, 1, Orange)
	cells.Cells(2, 2, func(i, j int) float64 { return []float64{0, 1, 9, math.NaN()}[2*i+j] }, shades)
	// The colours are those at the top left, top right, bottom left and bottom right.
	for c, want := range map[*Chart][4]color.Color{
		bars:  {Blue, Orange, Blue, color.White},
		cells: {shades.At(0), shades.At(1), shades.At(3), faint},
	} {
		file, err := c.Sized(300, 100).PNG()
		if err != nil {
			t.Fatal(err)
		}
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		size := picture.Bounds().Size()
		for i, colour := range want {
			if got := picture.At(size.X*(3+3*(i%2))/10, size.Y*(1+2*(i/2))/5); color.NRGBAModel.Convert(got) != color.NRGBAModel.Convert(colour) {
				t.Errorf("quarter %d is %v, want %v", i, got, colour)
			}
		}
	}
}
