package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/width"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

var plainMarks = strings.NewReplacer("’", "'", "‘", "'", "‐", "-", "‑", "-", "–", "-", "\u00ad", "", "i\u0307", "i")

// loosely is the same for labels that differ only in case, in the width of their letters, in the style of an apostrophe or hyphen,
// or in a full stop after a word.
func loosely(text string) string {
	if word, ok := strings.CutSuffix(text, "."); ok {
		if last, _ := utf8.DecodeLastRuneInString(word); unicode.IsLetter(last) {
			text = word
		}
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(text)
	}
	return fold(plainMarks.Replace(cases.Fold().String(width.Fold.String(text))))
}

// mergeSpellings makes one label of Hill, hill and HILL, spelled as most rows have it, unless the column shows that
// case has a meaning. The labels in kept stay as they are.
func (b *body) mergeSpellings(s *store, kept []string) {
	groups := s.spellingGroups(kept)
	if groups == nil {
		return
	}
	cells := make([]int, len(s.labels))
	for i := range s.values.len {
		if code := *s.values.at(i); !math.IsNaN(code) {
			cells[int(code)]++
		}
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b int) int { return cells[b] - cells[a] })
	}
	meant := slices.DeleteFunc(slices.Clone(groups), func(group []int) bool { return !s.caseIsMeant(group, cells) })
	if 4*len(meant) >= len(groups) {
		b.warnings = append(b.warnings, fmt.Sprintf("column %s has both %s and %s, which look like codes whose case matters, and count as different: "+
			"if they are the same, spell them alike", cell.Quote(s.name), cell.Quote(s.labels[meant[0][0]]), cell.Quote(s.labels[meant[0][1]])))
		return
	}
	into, changed := map[int]int{}, 0
	for _, group := range groups {
		for _, code := range group[1:] {
			into[code], changed = group[0], changed+cells[code]
		}
	}
	b.note("column %s: read %s as %s, and so gave %s their label's commonest spelling: to keep one apart, give --keep-label %[2]s",
		cell.Quote(s.name), cell.Quote(s.labels[groups[0][1]]), cell.Quote(s.labels[groups[0][0]]), count(changed, "cell"))
	s.mergeLabels(into)
}

// spellingGroups lists the sets of labels that are loosely the same.
func (s *store) spellingGroups(kept []string) (groups [][]int) {
	first, places := make(map[string]int, len(s.labels)), map[int]int{}
	for code, text := range s.labels {
		if slices.Contains(kept, text) {
			continue
		}
		key := loosely(text)
		twin, ok := first[key]
		if !ok {
			first[key] = code
			continue
		}
		if _, ok := places[twin]; !ok {
			places[twin], groups = len(groups), append(groups, []int{twin})
		}
		groups[places[twin]] = append(groups[places[twin]], code)
	}
	return groups
}

// caseIsMeant knows spellings, the commonest first, that careless typing would not give: genotypes (Aa and AA),
// ids and units in mixed case (x7Kq, mW), and single letters that are common in both cases.
func (s *store) caseIsMeant(group, cells []int) bool {
	letters := []rune(loosely(s.labels[group[0]]))
	mixed, irregular := 0, 0
	for _, code := range group {
		if text := s.labels[code]; text != strings.ToLower(text) && text != strings.ToUpper(text) {
			if mixed++; hasInnerCapital(text) {
				irregular++
			}
		}
	}
	switch {
	case len(letters) == 1:
		return !strings.ContainsRune("mfynt", letters[0]) && 3*cells[group[1]] >= cells[group[0]] || s.hasManyLetters()
	case isPairs(letters):
		return mixed > 0
	case len(letters) <= 3 || slices.ContainsFunc(letters, unicode.IsDigit) && !slices.Contains(letters, ' '):
		return irregular > 0
	}
	return irregular > 1 && 3*cells[group[1]] >= cells[group[0]]
}

// hasManyLetters knows a code that needs more single letters than one case has.
func (s *store) hasManyLetters() bool {
	const alphabet = 26
	return len(s.labels) > alphabet && len(s.labels) < 4*alphabet && !slices.ContainsFunc(s.labels, func(text string) bool { return len(text) > 1 })
}

func hasInnerCapital(text string) bool {
	inWord := false
	for _, r := range text {
		if inWord && unicode.IsUpper(r) {
			return true
		}
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return false
}

// isPairs knows aa, a/a and aabb.
func isPairs(letters []rune) bool {
	letters = slices.DeleteFunc(slices.Clone(letters), func(r rune) bool { return !unicode.IsLetter(r) })
	for pair := range slices.Chunk(letters, 2) {
		if len(pair) < 2 || pair[0] != pair[1] {
			return false
		}
	}
	return true
}

// mergeLabels replaces some labels by others, and numbers those that are left in the order in which any spelling first came.
func (s *store) mergeLabels(into map[int]int) {
	var labels []string
	codes, places := make([]float64, len(s.labels)), map[int]int{}
	for code := range s.labels {
		kept, merged := into[code]
		if !merged {
			kept = code
		}
		if _, ok := places[kept]; !ok {
			places[kept], labels = len(labels), append(labels, s.labels[kept])
		}
		codes[code] = float64(places[kept])
	}
	for i := range s.values.len {
		if stored := s.values.at(i); !math.IsNaN(*stored) {
			*stored = codes[int(*stored)]
		}
	}
	s.labels = labels
}
