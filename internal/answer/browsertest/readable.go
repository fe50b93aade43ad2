package browsertest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// phoneWidth is that of a narrow phone, and paperWidth that of A4 within its margins, in CSS pixels.
const phoneWidth, paperWidth = 360, 718

var themes = []string{"light", "dark"}

// Emulate sets the medium, "screen" or "print", and the reader's theme, "light" or "dark".
func (p *Page) Emulate(medium, theme string) {
	p.t.Helper()
	p.Do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Media: medium, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
		})
		return err
	}))
}

// ExpectReadable fails the test if anything is cut off on a desk, on a phone or on paper, is missing in print,
// or if the page ignores the reader's theme. It takes a Screenshot of each.
func (p *Page) ExpectReadable(name string) {
	p.t.Helper()
	for _, view := range []struct {
		name, medium, theme string
		width               int64
	}{{"", "screen", "light", 1280}, {"-phone-dark", "screen", "dark", phoneWidth}, {"-print", "print", "dark", paperWidth}} {
		p.Emulate(view.medium, view.theme)
		p.Resize(view.width, 900)
		p.Screenshot(name + view.name)
		p.expectNone("cut off at "+name+view.name, p.cutOff())
		dark := Eval[bool](p, `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`)
		if dark != (view.medium == "screen" && view.theme == "dark") {
			p.t.Errorf("%s%s is dark: %v", name, view.name, dark)
		}
	}
	p.expectNone("missing in print", p.unprinted())
}

// ExpectAccessible fails the test if axe-core finds a serious fault in either theme. Without node_modules it skips the test.
func (p *Page) ExpectAccessible() {
	p.t.Helper()
	p.Resize(1280, 900)
	for _, theme := range themes {
		p.Emulate("screen", theme)
		p.expectNone("axe-core, in the "+theme+" theme", p.inaccessible())
	}
}

func (p *Page) expectNone(what string, found []string) {
	p.t.Helper()
	if len(found) > 0 {
		p.t.Errorf("%s: %d, such as %q", what, len(found), found[:min(len(found), 4)])
	}
}

// cutOff lists what passes the window's edges, or is wider than its own box, even if that scrolls.
func (p *Page) cutOff() []string {
	p.t.Helper()
	return Eval[[]string](p, `[...document.querySelectorAll("body *:not(svg *, thead, thead *)")].filter(e => {
		const box = e.getBoundingClientRect();
		return box.width > 0 && (box.left < -0.5 || box.right > document.documentElement.clientWidth + 0.5 || e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1);
	}).map(e => e.tagName + " " + e.textContent.slice(0, 60))`)
}

func (p *Page) unprinted() []string {
	p.t.Helper()
	p.Emulate("print", "light")
	return Eval[[]string](p, `[...document.querySelectorAll("section, h2, h3, p, li, figure, td, canvas")]
		.filter(e => !e.checkVisibility()).map(e => e.tagName + " " + e.textContent.slice(0, 60))`)
}

// inaccessible leaves out the marks inside a drawing, which is one image to a screen reader.
func (p *Page) inaccessible() []string {
	p.t.Helper()
	if !Eval[bool](p, `"axe" in window`) {
		Eval[bool](p, p.axeSource()+";true")
	}
	return Eval[[]string](p, `(async () => {
		const drawings = [...document.querySelectorAll("[role=img] > svg")].map(svg => [svg, [...svg.childNodes]]);
		for (const [svg] of drawings) svg.replaceChildren();
		const {violations} = await axe.run({resultTypes: ["violations"], preload: false});
		for (const [svg, marks] of drawings) svg.replaceChildren(...marks);
		return violations.filter(v => v.impact == "serious" || v.impact == "critical").map(v => v.id + ": " + v.nodes[0].html + v.nodes[0].failureSummary);
	})()`)
}

func (p *Page) axeSource() string {
	p.t.Helper()
	root, err := os.Getwd()
	p.check(err)
	for ; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
	}
	if _, err := os.Stat(filepath.Join(root, "node_modules")); errors.Is(err, fs.ErrNotExist) {
		p.t.Skip("there is no node_modules, so axe-core cannot check the page: run npm ci")
	}
	source, err := os.ReadFile(filepath.Join(root, "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		p.t.Fatalf("%v: run npm ci", err)
	}
	return string(source)
}
