//go:build unix

package terminal

import (
	"bufio"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/creack/pty"
)

func TestOnlyATerminalIsGuardedHoweverTheTextIsSplit(t *testing.T) {
	const text, printed = "é\x1b[2J\u009b\x9b\r日\n", "é�[2J���日"
	screen, device, err := pty.Open()
	out, in, pipeErr := os.Pipe()
	if err = errors.Join(err, pipeErr); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		to, from *os.File
		want     string
	}{{device, screen, printed + "\r\n"}, {in, out, text}} {
		w := Guard(c.to)
		for i := range len(text) {
			if _, err := io.WriteString(w, text[i:i+1]); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := bufio.NewReader(c.from).ReadString('\n'); got != c.want || errors.Join(c.to.Close(), c.from.Close()) != nil {
			t.Errorf("got %q, want %q: %v", got, c.want, err)
		}
	}
	if got := Printable(text); got != printed+"\n" {
		t.Errorf("the printable text is %q", got)
	}
}
