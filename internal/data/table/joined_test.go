package table

import (
	"strings"
	"testing"
)

func TestJoinedFilesFollowTheirOwnHeaders(t *testing.T) {
	const first, all = "a,b,y\n1,2,3\n", "a|b|y / 1|2|3 / 4|5|6"
	for _, c := range []struct{ text, want, warning string }{
		{text: first + "b,a,y\n5,4,6\n", want: all},
		{text: first + "\ufeff\"Y\",B,A\r\n6,5,4\r\n", want: all},
		{text: first + "y,a,b\n6,4,5\na,b,y\n7,8,9\n", want: all + " / 7|8|9"},
		{text: "a,b,y\nm,kg,mm\n1,2,3\na,b,y\nm,kg,mm\n4,5,6\n", want: all},
		{text: "a,b,y\nm,kg,mm\n1,2,3\ny,b,a\nmm,kg,m\n6,5,4\n", want: all},
		{text: "Export\na,b,y\n1,2,3\nExport\na,b,y\n4,5,6\n", want: all},
		{text: "Monday\nSite 1\n" + first + strings.Repeat("4,5,6\n", 5) + "Tuesday\nSite 2\nb,a,y\n8,7,9\n", want: all + strings.Repeat(" / 4|5|6", 4) + " / 7|8|9"},
		{text: "Monday\na,b,y\n1,2,3\n1,2,3\nTuesday\n4,5,6\n", want: "line 5: the row has 1 fields"},
		{text: first + "1,2,3\n1,2,3a,b,y\n4,5,6\n", want: "put a line break before the header"},
		{text: "a;b;y\n1;2;3\ny;a\n" + strings.Repeat("6;4\n", 5), want: "a|b|y / 1|2|3" + strings.Repeat(" / 4||6", 5), warning: `lacks "b"`},
		{text: first + "z,a,b,y\n" + strings.Repeat("0,4,5,6\n", 5), want: all + strings.Repeat(" / 4|5|6", 4), warning: `left out "z"`},
		{text: first + "a,c,y\n4,5,6\n", want: `line 3: this header has "c", where the first has "b"`},
		{text: "a,b,y\nm,kg,mm\n1,2,3\na,b,y\nm,g,mm\n4,5,6\n", want: "line 5: the units are not those"},
		// Labels that are names too are no header.
		{text: "a,b,y\nu,v,won\nb,a,won\nu,u,lost\n", want: "a|b|y / u|v|won / b|a|won / u|u|lost"},
		{text: "a,b,c\nb,a,c\nc,a,b\nb,c,a\n", want: "a|b|c / b|a|c / c|a|b / b|c|a"},
	} {
		r, records, err := readAll(strings.NewReader(c.text), Options{Header: "yes"})
		if err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%q: got %v, want %s", c.text, err, c.want)
			}
			continue
		}
		warnings := strings.Join(r.Warnings(), "\n")
		if got := draw(r, records); got != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%q: got %s and %q, want %s", c.text, got, warnings, c.want)
		}
	}
}
