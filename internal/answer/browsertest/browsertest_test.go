package browsertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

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
