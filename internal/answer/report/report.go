// Package report draws a run or a study as one offline page.
// The test rows are each predicted once. Every other figure works on a bounded sample of rows, draws and chains, and the size is bounded.
package report

import (
	"cmp"
	"context"
	_ "embed"
	"html/template"
	"io"

	"github.com/warmchain/warmchain/internal/base/chart"
	"github.com/warmchain/warmchain/internal/fit/record"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	styleText string

	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(styleText) },
	}).Parse(pageText))
)

// page is what the template shows. Users' text is held as plain strings, which the template escapes.
type page struct {
	Title, Subtitle, Version string
	Opening                  []string
	Verdict                  verdict
	Sections                 []section
}

type verdict struct {
	Level, Label, Summary, Advice string
	Findings, Notes               []string
}

type section struct {
	ID, Title, Lead string
	Figures         []figure
	// Panels are small figures that Lead explains together.
	Panels []figure
	Tables []table
	Folded bool // its tables start closed
	Wide   bool // its figures take the whole width
}

// figure is a drawing or a table, with a sentence on how to read it.
type figure struct {
	Title, Reading string
	Legend         []chart.Key
	SVG            template.HTML
	PNG            template.URL
	Table          *table
}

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

// HTML writes the page of a run or a study, finished or not.
func HTML(ctx context.Context, w io.Writer, run *record.Run, threads int) error {
	p, err := newPage(ctx, run, threads)
	if err != nil {
		return err
	}
	return pageTemplate.Execute(w, p)
}

func newPage(ctx context.Context, run *record.Run, threads int) (page, error) {
	if run.Manifest.Settings.Study {
		return studyPage(ctx, run)
	}
	s, err := load(ctx, run, threads)
	if err != nil {
		return page{}, err
	}
	if err := s.question(); err != nil {
		return page{}, err
	}
	p, err := s.page("Predicting ", s.progress, s.treatment, s.scores, s.survival, s.ofWholeTargets(s.fans), s.ofWholeTargets(s.predicted), s.ofWholeTargets(s.worst),
		s.ofWholeTargets(s.calibration), s.ofWholeTargets(s.groups), s.effects,
		s.anytime, s.candidates, s.traces, s.timing, s.about)
	p.Opening = s.opening()
	return p, err
}

// page builds the sections in order, and leaves out those that have nothing to show.
func (s *subject) page(titlePrefix string, builders ...func() (section, error)) (page, error) {
	p := s.heading(titlePrefix)
	for _, build := range builders {
		built, err := build()
		if err = cmp.Or(err, s.ctx.Err()); err != nil {
			return p, err
		}
		if built.ID != "" {
			p.Sections = append(p.Sections, built)
		}
	}
	return p, nil
}
