package report

import (
	"fmt"
	"strings"
)

// constraints says what the prediction was made to keep to, so that nobody takes that for a finding.
func (s *subject) constraints() (sentences []string) {
	schema := s.manifest.Schema
	features, what := schema.Features(), "the prediction, with every quantile,"
	if len(schema.Classes) == 2 {
		what = fmt.Sprintf("the probability of %q", s.className(1))
	}
	for _, way := range []struct {
		order int
		never string
	}{{1, "falls"}, {-1, "rises"}} {
		var names []string
		for _, in := range s.problem.Inputs {
			if in.Order == way.order {
				names = append(names, fmt.Sprintf("%q", shorten(features[in.Feature].Column, nameRunes)))
			}
		}
		if names != nil {
			sentences = append(sentences, fmt.Sprintf("By a constraint, and whatever the rows say, %s never %s as %s rises.", what, way.never, strings.Join(names, " or ")))
		}
	}
	return sentences
}
