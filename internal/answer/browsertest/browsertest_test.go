package browsertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

// Other tests conclude from silence, so this one shows that faults are heard.
func TestErrorsAndRequestsAreCollected(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a page.html")
	const html = `<!doctype html><img src="missing.png"><script>console.error("logged")</script>
<button onclick="this.innerText = 'pressed'; throw new Error('thrown')">press</button>`
	if err := os.WriteFile(path, []byte(html), 0o644); err != nil {
		t.Fatal(err)
	}
	page := Open(t, path)
	page.Click("button")
	if got := page.Text("button"); got != "pressed" {
		t.Errorf("the button says %q after a click", got)
	}
	if got := strings.Join(page.Errors(), "\n"); !strings.Contains(got, "logged") || !strings.Contains(got, "thrown") {
		t.Errorf("errors: %q", got)
	}
	if got := page.Requests(); len(got) != 1 || !strings.HasSuffix(got[0], "missing.png") {
		t.Errorf("requests: %q", got)
	}
}

func TestWhatCannotBeReadIsFound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.html")
	const html = `<!doctype html><html lang="en"><title>Faults</title>
<style>@media (prefers-color-scheme: dark) { p { color: #eee } } @media print { h2 { display: none } }</style>
<h2>gone</h2><p>faint</p><details><summary>shut</summary><p>folded</p></details>
<div style="overflow-x: auto"><pre style="width: 500px">scrolled</pre></div>`
	if err := os.WriteFile(path, []byte(html), 0o644); err != nil {
		t.Fatal(err)
	}
	page := Open(t, path)
	page.Resize(phoneWidth, 700)
	if got := strings.Join(page.cutOff(), " "); !strings.Contains(got, "scrolled") || strings.Contains(got, "faint") {
		t.Errorf("cut off: %s", got)
	}
	if got := strings.Join(page.unprinted(), " "); !strings.Contains(got, "gone") || !strings.Contains(got, "folded") || strings.Contains(got, "faint") {
		t.Errorf("not printed: %s", got)
	}
	for theme, want := range map[string]bool{"light": false, "dark": true} {
		page.Emulate("screen", theme)
		if got := strings.Join(page.inaccessible(), " "); strings.Contains(got, "color-contrast") != want {
			t.Errorf("in the %s theme axe-core finds: %s", theme, got)
		}
	}
}
