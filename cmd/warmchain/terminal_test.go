//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/creack/pty"
)

// onTerminal is what a terminal gets from a command, in whose arguments TTY stands for its device.
func onTerminal(t *testing.T, args ...string) string {
	t.Helper()
	screen, device, err := pty.Open()
	check(t, err)
	defer func() { _ = screen.Close() }()
	shown := make(chan []byte)
	go func() {
		text, _ := io.ReadAll(screen) // which ends with an error on Linux
		shown <- text
	}()
	if args[len(args)-1] == "TTY" {
		args[len(args)-1] = device.Name()
	}
	run(t.Context(), args, nil, device, device)
	check(t, device.Close())
	return strings.ReplaceAll(string(<-shown), "\r\n", "\n")
}

func TestControlCharactersReachFilesAndPipesButNoTerminal(t *testing.T) {
	t.Setenv("TERM", "dumb") // no bars, which have escapes of their own
	const noise = "\x1b[31m\a\x7f\u009b"
	enoughToBeText := strings.Repeat("a", 300)
	text := fmt.Sprintf("id%[1]s,x%[1]s,site%[1]s,y,note\n", noise)
	for row := range 80 {
		text += fmt.Sprintf("row%[1]s%[2]d,%[3]d,at%[1]s%[4]d,class%[1]s%[5]d,%[6]s\n", noise, row, row*7%11, row%3, row%2, enoughToBeText)
	}
	job, folder := newSmallJob(t, "--ignore", "id"+noise), filepath.Join(t.TempDir(), "run"+noise)
	job.data = textFile(t, "rows"+noise+".csv", text)
	keep := []string{"predict", folder, job.data, "--keep", "id" + noise}
	for _, args := range [][]string{
		job.args(folder), job.args(folder, "--force", "--json"), keep, append(keep, "--out", "TTY"),
		{"explain", folder, job.data, "--keep", "id" + noise}, {"explain", folder, job.data, "--json"},
		{"suggest", folder, job.data}, {"encode", folder, job.data}, {"diagnose", folder}, {"status", folder},
		{"evaluate", folder, job.data, "--by", "site" + noise, "--worst", "3", "--keep", "id" + noise, "--json"},
		{"export", folder, "--format", "model", "--out", "-"}, {"predict", folder, "absent" + noise},
	} {
		shown := onTerminal(t, args...)
		if strings.Contains(shown, "warmchain: ") != strings.HasPrefix(args[len(args)-1], "absent") || len(shown) < 20 {
			t.Errorf("%q shows %q", args, shown)
		}
		if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			t.Errorf("%q lets control characters through: %.300q", args, shown)
		}
	}
	out := filepath.Join(t.TempDir(), "out.csv")
	onTerminal(t, append(keep, "--out", out)...)
	saved, err := os.ReadFile(out)
	check(t, err)
	if piped := succeed(t, keep...).stdout; piped != string(saved) || !strings.Contains(piped, "\nrow"+noise+"79,") {
		t.Errorf("a file or a pipe lost a part of the text: %.200q", saved)
	}
}
