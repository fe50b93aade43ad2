// Package browsertest opens our pages in headless Chromium, for tests.
package browsertest

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// patience is generous because a busy machine can take long to start a browser.
const patience = 3 * time.Minute

// Page is a file open in a browser. Its methods stop the test if the browser fails.
type Page struct {
	t           testing.TB
	ctx         context.Context
	nextMessage func() (chromedp.ConsoleMessage, error, bool)
	errors      []string

	mutex    sync.Mutex
	requests []string
}

// Open loads an HTML file in a new tab that closes with the test.
// It skips the test when no Chromium is on PATH.
func Open(t testing.TB, path string) *Page {
	t.Helper()
	p := &Page{t: t, ctx: newTab(t)}
	next, stop := iter.Pull2(chromedp.Console(p.ctx))
	t.Cleanup(stop)
	p.nextMessage = next
	p.check(chromedp.Listen(p.ctx, p.noteRequest))

	path, err := filepath.Abs(path)
	p.check(err)
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	p.Resize(1280, 900)
	p.Do(chromedp.Navigate(address.String()))
	return p
}

// closeBrowser does nothing until a test has opened a page.
var closeBrowser = func() {}

// Main is the TestMain of a package whose tests open pages. They share one browser, which it closes.
func Main(m *testing.M) {
	defer func() { closeBrowser() }()
	m.Run()
}

// browser is nil if no Chromium is on PATH.
var browser = sync.OnceValues(func() (context.Context, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		// chromedp's defaults stop background networking, and add --no-sandbox only for root.
		options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
			chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.StartTimeout(patience),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
		ctx, release := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, cancel := chromedp.NewContext(ctx)
		closeBrowser = func() { cancel(); release() }
		return ctx, chromedp.Do(ctx)
	}
	return nil, nil
})

func newTab(t testing.TB) context.Context {
	t.Helper()
	ctx, err := browser()
	if err != nil {
		t.Fatalf("browser: %v", err)
	}
	if ctx == nil {
		t.Skip("no chromium on PATH")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func (p *Page) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("browser: %v", err)
	}
}

func (p *Page) noteRequest(event any) {
	sent, ok := event.(*network.EventRequestWillBeSent)
	if !ok || strings.HasPrefix(sent.Request.URL, "data:") {
		return
	}
	if sent.Type == network.ResourceTypeDocument && strings.HasPrefix(sent.Request.URL, "file:") {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.requests = append(p.requests, sent.Request.URL)
}

// Do runs chromedp actions.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	p.check(chromedp.Do(p.ctx, actions...))
}

func run[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, action)
	p.check(err)
	return result
}

// Eval returns the value of a JavaScript expression, or of its promise.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return run(p, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// WaitFor returns once a JavaScript expression is true.
func (p *Page) WaitFor(expression string) {
	p.t.Helper()
	run(p, chromedp.Poll[bool]("Boolean("+expression+")"))
}

// Click clicks, with the mouse, the first element that matches a CSS selector.
func (p *Page) Click(selector string) {
	p.t.Helper()
	p.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Fill puts a text in the first field that matches a CSS selector, as pasting over its value would.
func (p *Page) Fill(selector, text string) {
	p.t.Helper()
	Eval[bool](p, fmt.Sprintf(`(field => (field.value = %q, field.dispatchEvent(new Event("input", {bubbles: true}))))(document.querySelector(%q))`, text, selector))
}

// Text returns the visible text of the first element that matches a CSS selector.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return Eval[string](p, fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

// Resize sets the size of the viewport, in CSS pixels.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, height))
}

// Screenshot saves the whole page as NAME.png in the folder that WARMCHAIN_SCREENSHOTS names.
// Without that variable it does nothing.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	if folder := os.Getenv("WARMCHAIN_SCREENSHOTS"); folder != "" {
		p.check(os.WriteFile(filepath.Join(folder, name+".png"), run(p, chromedp.FullScreenshot(100)), 0o644))
	}
}

// Errors returns the console's errors and the uncaught exceptions so far.
func (p *Page) Errors() []string {
	p.t.Helper()
	// Messages keep their order, so once this one is back no earlier one is on its way.
	const marker = "browsertest: end of messages"
	Eval[bool](p, fmt.Sprintf("console.debug(%q), true", marker))
	for {
		message, err, ok := p.nextMessage()
		p.check(err)
		if !ok || message.Text == marker {
			return p.errors
		}
		if message.IsException() || message.Type == chromedp.ConsoleError {
			p.errors = append(p.errors, message.Text)
		}
	}
}

// Requests returns every address asked for so far, but for the page itself and data: URLs.
func (p *Page) Requests() []string {
	p.t.Helper()
	Eval[bool](p, "true") // earlier events are delivered before its answer
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.requests)
}

// ExpectClean fails the test if the page has logged an error or asked for anything outside itself.
func (p *Page) ExpectClean() {
	p.t.Helper()
	for _, message := range p.Errors() {
		p.t.Errorf("console error: %s", message)
	}
	for _, address := range p.Requests() {
		p.t.Errorf("the page is not self-contained: it asked for %s", address)
	}
}
