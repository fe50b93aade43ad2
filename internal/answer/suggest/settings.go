package suggest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/table/cell"
	"github.com/warmchain/warmchain/internal/model"
)

const (
	// scattered settings are tried first. Each refinement then tries about refined more, near those that lead.
	scattered, refined = 2048, 1024
	// followedDraws each have their own best setting refined.
	followedDraws = 32
	// After hopeless tries without a success, there is taken to be no setting.
	hopeless = 500
)

// refinements are the sizes of their steps, as shares of the ranges.
var refinements = []float64{0.2, 0.1, 0.03}

// Setting is one set of values to try.
type Setting struct {
	// Values has a float64 or a string for each of the model's columns.
	Values map[string]any `json:"values"`
	// Score is as for a Suggestion, with all that the limits allow in place of the pool.
	Score float64 `json:"score"`
	Outlook
}

// search holds the settings that have been tried.
type search struct {
	*Request
	region  *region
	rng     *rand.Rand
	threads int
	points  [][]float64
	rows    model.Rows
	// values are [point][draw] of the first output, where more is better.
	values [][]float32
}

// Within chooses settings that keep some limits, best first, and returns notes for the user.
func (r *Request) Within(ctx context.Context, within Limits, threads int) (batch []Setting, notes []string, err error) {
	s := &search{Request: r, rng: random.New(r.model.Info.Seed, "suggest"), threads: threads}
	if s.region, err = newRegion(r.engine, within); err != nil {
		return nil, nil, err
	}
	scatter := func() error {
		return s.try(ctx, max(scattered, 2*r.count), func(int) []float64 { return s.region.random(s.rng) })
	}
	if err = scatter(); err == nil && len(s.points) < r.count && s.region.restrained { // the limits call for the unusual
		s.region.restrained = false
		err = scatter()
	}
	if err != nil {
		return nil, nil, err
	}
	if len(s.points) == 0 {
		return nil, nil, s.region.whyEmpty()
	}
	var average float64
	for _, values := range s.values {
		average += meanOf(values) / float64(len(s.values))
	}
	for i := 0; i < len(refinements) && r.goal != Learn; i++ { // learning is about the whole region, which the scattered settings stand for
		leaders := s.leaders()
		if err := s.try(ctx, refined, func(n int) []float64 { return s.region.near(leaders[n%len(leaders)], refinements[i], s.rng) }); err != nil {
			return nil, nil, err
		}
	}
	if notes = slices.Concat(r.notes, s.region.notes); len(s.points) < r.count {
		notes = append(notes, fmt.Sprintf("the ranges and rules leave only %d settings, so all are suggested", len(s.points)))
	}
	chosen, err := r.choose(ctx, s.rows, average, threads)
	if err != nil {
		return nil, nil, err
	}
	batch, err = s.describe(ctx, chosen)
	return batch, notes, err
}

// try adds those of some points that can be made to keep the limits.
func (s *search) try(ctx context.Context, count int, next func(n int) []float64) error {
	before := len(s.points)
	for n := 0; len(s.points) < before+count && n < 4*count && (len(s.points) > 0 || n < hopeless) && ctx.Err() == nil; n++ {
		if point := next(n); s.region.settle(point, s.rng) {
			s.points = append(s.points, point)
		}
	}
	s.points = distinct(s.points)
	rows, err := s.encode(s.points[before:], nil)
	if err != nil {
		return err
	}
	for row := range rows.Len() {
		s.rows.Append(rows.Row(row), rows.At(row))
	}
	s.values = append(s.values, make([][]float32, rows.Len())...)
	return cmp.Or(ctx.Err(), s.eachRow(ctx, rows, s.threads, func(row, output int, values []float64) {
		if output == 0 {
			s.values[before+row] = pick.Convert[float32](values)
		}
	}))
}

func (s *search) encode(points [][]float64, flags *[][]string) (rows model.Rows, err error) {
	for chunk := range slices.Chunk(points, model.BlockRows) {
		var values []map[string]any
		for _, point := range chunk {
			values = append(values, s.region.values(point))
		}
		some, own, err := s.engine.EncodeWithFlags(values)
		if err != nil {
			return rows, fault.Input("a {range} gives a setting that the model cannot read: %w", err)
		}
		for row := range some.Len() {
			rows.Append(some.Row(row), some.At(row))
		}
		if flags != nil {
			*flags = append(*flags, own...)
		}
	}
	return rows, nil
}

func meanOf(values []float32) (mean float64) {
	for _, value := range values {
		mean += float64(value) / float64(len(values))
	}
	return mean
}

// leaders are the settings with the best means, and the best in each of some draws.
func (s *search) leaders() (points [][]float64) {
	order, means := pick.Spread(len(s.points), len(s.points)), make([]float64, len(s.points))
	for i, values := range s.values {
		means[i] = meanOf(values)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(means[b], means[a]) })
	points = pick.At(s.points, order[:min(len(order), followedDraws/2)])
	for _, draw := range pick.Spread(len(s.model.Draws), followedDraws) {
		points = append(points, s.points[slices.MaxFunc(order, func(a, b int) int { return cmp.Compare(s.values[a][draw], s.values[b][draw]) })])
	}
	return points
}

func (s *search) describe(ctx context.Context, chosen []choice) (batch []Setting, err error) {
	var points [][]float64
	for _, c := range chosen {
		points = append(points, s.points[c.row])
	}
	var flags [][]string
	rows, err := s.encode(points, &flags)
	if err != nil {
		return nil, err
	}
	for i, point := range points {
		flags[i] = s.region.usual.flagged(point, flags[i])
	}
	outlooks, err := s.outlooks(ctx, rows, flags, s.threads)
	for i, outlook := range outlooks {
		batch = append(batch, Setting{s.region.values(points[i]), chosen[i].score, outlook})
	}
	return batch, err
}

// WriteSettings writes each setting's values, in the order of the model's columns, and then its score and outlook.
func WriteSettings(out io.Writer, columns []predict.Column, batch []Setting) error {
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	text := predict.Header(names, append([]string{"score"}, outlookColumns...))
	for _, s := range batch {
		for _, name := range names {
			label, isLabel := s.Values[name].(string)
			if number, _ := s.Values[name].(float64); !isLabel {
				label = cell.FormatNumber(number)
			}
			text = predict.AppendTexts(text, label)
		}
		text = s.appendTo(predict.AppendNumbers(text, s.Score))
	}
	_, err := out.Write(text)
	return err
}
