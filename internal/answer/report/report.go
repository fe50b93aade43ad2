// Package report draws a run or a study as one offline page.
// The test rows are each predicted once. Every other figure works on a bounded sample of rows, draws and chains, and the size is bounded.
package report

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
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
	//go:embed costs.js
	scriptText string

	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
		"style": func() template.CSS {
			return template.CSS(styleText + "@media screen and (prefers-color-scheme: dark) { :root { " + chart.DarkColours() + "} }")
		},
		"script": func() template.JS { return template.JS(scriptText) },
		// The page's policy lets this one script run, and no other.
		"scriptHash": func() string {
			hash := sha256.Sum256([]byte(scriptText))
			return base64.StdEncoding.EncodeToString(hash[:])
		},
		"colour": func(key chart.Key) template.CSS { return template.CSS(key.CSS()) },
		"json": func(value any) (string, error) {
			text, err := json.Marshal(value)
			return string(text), err
		},
		"breaks": breaks,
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
	Costs  *costs
	Wide   bool // its figures take the whole width
}

// figure is a drawing or a table, with a sentence on how to read it.
type figure struct {
	Title, Reading string
	// Alt says what the drawing shows, for a reader who cannot see it.
	Alt    string
	Legend []chart.Key
	SVG    template.HTML
	PNG    template.URL
	Table  *table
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
	p, err := s.page("Predicting ", s.progress, s.treatment, s.scores, s.survival, s.ofWholeTargets(s.fans), s.ofWholeTargets(s.predicted),
		s.threshold, s.worst, s.ofWholeTargets(s.calibration), s.groups, s.effects,
		s.anytime, s.candidates, s.traces, s.timing, s.about)
	p.Opening = append(s.opening(), s.constraints()...)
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
