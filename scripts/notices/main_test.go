package main

import (
	"io"
	"strings"
	"testing"
)

func TestNoticesCoverWhatIsLinkedAndNothingElse(t *testing.T) {
	components, err := linked([]string{"linux"}, []string{"amd64"})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := write(&text, components); err != nil {
		t.Fatal(err)
	}
	for _, phrase := range []string{"The Go standard library", "github.com/spf13/cobra v", "Apache License", "SIL OPEN FONT LICENSE"} {
		if !strings.Contains(text.String(), phrase) {
			t.Errorf("the notices lack %q", phrase)
		}
	}
	if strings.Contains(text.String(), "chromedp") {
		t.Error("the notices name a module that only tests use")
	}
}

func TestAModuleWithoutALicenceIsRefused(t *testing.T) {
	if err := write(io.Discard, map[string]component{"bare v1": {root: t.TempDir()}}); err == nil || !strings.Contains(err.Error(), "bare v1") {
		t.Errorf("got %v", err)
	}
}
