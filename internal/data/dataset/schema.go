package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Kind is how a column is used.
type Kind string

const (
	kindNumber   Kind = "number"
	kindBoolean  Kind = "boolean"
	kindCategory Kind = "category"
	kindDate     Kind = "date"
	kindClock    Kind = "time"
	kindDuration Kind = "duration"

	kindTarget  Kind = "target"
	kindGroup   Kind = "group"
	kindIgnored Kind = "ignored"
	kindDropped Kind = "dropped"
)

// Schema turns rows into features. It is stored in the model file, so its JSON keeps its meaning for good.
type Schema struct {
	Target  string   `json:"target"`
	Task    Task     `json:"task"`
	Classes []string `json:"classes,omitempty"`
	// Rarer is the one of two classes that had less weight in training. Files of version 1 do not say.
	Rarer   string   `json:"rarer,omitempty"`
	Columns []Column `json:"columns"` // every column of the training file, in order
	Structure
	// Covered is nil in files of versions 1 and 2.
	Covered *Coverage `json:"covered,omitempty"`
	Cadence *Cadence  `json:"cadence,omitempty"` // of Structure.Time
	// PossibleEvent is a column that seems to mark targets that were cut short, if none was named for that.
	PossibleEvent string `json:"possible_event,omitempty"`

	Treatment *Treatment `json:"treatment,omitempty"`
}

// Column is what the training rows taught about one column.
// Dates are in seconds since 1970 (UTC), times in seconds since midnight, and durations in seconds.
type Column struct {
	Name      string   `json:"name"`
	Kind      Kind     `json:"kind"`
	Min       float64  `json:"min,omitempty"`
	Max       float64  `json:"max,omitempty"`
	Fill      float64  `json:"fill,omitempty"`       // stands in for a gap; for a category, an index into Levels
	HasGaps   bool     `json:"has_gaps,omitempty"`   // a last feature marks the gaps
	Binary    bool     `json:"binary,omitempty"`     // only 0 and 1
	Levels    []string `json:"levels,omitempty"`     // each has a feature
	Rare      []string `json:"rare,omitempty"`       // these share one
	Numbered  bool     `json:"numbered,omitempty"`   // which counts them from 2, and is 1 only for an unseen level
	Calendar  []string `json:"calendar,omitempty"`   // the features that follow the trend
	DateOrder string   `json:"date_order,omitempty"` // dmy or mdy
	Remark    string   `json:"remark,omitempty"`     // for people
	// Below and Above each add a feature after the value, which marks readings such as <0.5 or >100.
	Below bool `json:"below,omitempty"`
	Above bool `json:"above,omitempty"`
	// GivesAway says how the column all but decides the target, if it does.
	GivesAway Leak `json:"gives_away,omitempty"`
	// Edition is that of the rules by which new cells are read. A model keeps its own, so that it predicts as it did.
	Edition int `json:"edition,omitempty"`
	// Written is nil for labels, and in files of version 1, whose new rows are read by their own file alone.
	Written *Writing `json:"written,omitempty"`
}

// edition 1 added periods, limits, half-converted dates, and labels that match loosely.
const edition = 1

// width counts the column's features.
func (c Column) width() int {
	var n int
	switch c.Kind {
	case kindNumber, kindBoolean, kindDate, kindClock, kindDuration:
		n = 1 + len(c.Calendar) + c.limitFeatures()
	case kindCategory:
		n = len(c.Levels) + min(len(c.Rare), 1)
	default:
		return 0
	}
	if c.HasGaps {
		n++
	}
	return n
}

func (s *Schema) width() int {
	n := len(s.Keys())
	for _, c := range s.Columns {
		n += c.width()
	}
	return n
}

// position finds the first column of a kind, or returns -1.
func (s *Schema) position(kind Kind) int {
	return slices.IndexFunc(s.Columns, func(c Column) bool { return c.Kind == kind })
}

// Validate reports a schema that Split could not have made. The other methods rely on it.
func (s *Schema) Validate() error {
	if s == nil {
		return errors.New("the columns are not described")
	}
	target := s.position(kindTarget)
	switch classes := len(s.Classes); {
	case target < 0 || s.Columns[target].Name != s.Target:
		return fmt.Errorf("the target %s is not among the columns", cell.Quote(s.Target))
	case s.Task != Regression && s.Task != Classification:
		return fmt.Errorf("the task %s is not known", cell.Quote(string(s.Task)))
	case s.Task == Regression && classes > 0, s.Task == Classification && (classes < 2 || classes > maxClasses), repeats(s.Classes):
		return fmt.Errorf("the classes do not suit the task of %s", s.Task)
	case s.Rarer != "" && (classes != 2 || !slices.Contains(s.Classes, s.Rarer)):
		return fmt.Errorf("the rarer class %s is not one of two classes", cell.Quote(s.Rarer))
	case !s.Cadence.valid():
		return errors.New("the steps of time are impossible")
	case s.width() == 0 || s.width() > maxFeatures:
		return fmt.Errorf("the columns give %d features", s.width())
	}
	var used []string
	for i, c := range s.Columns {
		if problem := c.problem(); problem != "" {
			return fmt.Errorf("column %s %s", cell.Quote(c.Name), problem)
		}
		if (c.Kind == kindTarget || quantityOf(c.Kind) != nil) && s.position(c.Kind) != i {
			return fmt.Errorf("column %s is a second %s", cell.Quote(c.Name), c.Kind)
		}
		if c.Kind != kindIgnored {
			used = append(used, c.Name)
		}
	}
	if repeats(used) {
		return errors.New("two columns have the same name")
	}
	return cmp.Or(s.validateStructure(), s.validateCoverage(), s.validateTreatment())
}

func repeats(texts []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(texts)))) < len(texts)
}

func (c Column) problem() string {
	if !c.Written.valid() {
		return "is written in an unknown way"
	}
	if c.Edition < 0 || c.Edition > edition {
		return "is read by rules that this version does not have"
	}
	if c.limitFeatures() > 0 && c.Kind != kindNumber {
		return "has limits but no numbers"
	}
	if quantityOf(c.Kind) != nil {
		return ""
	}
	limit := maxMagnitude
	switch c.Kind {
	case kindTarget, kindGroup, kindIgnored, kindDropped:
		return ""
	case kindCategory:
		if !(c.Fill >= 0 && c.Fill < float64(len(c.Levels))) || c.Fill != math.Trunc(c.Fill) ||
			repeats(slices.Concat(c.Levels, c.Rare)) || len(c.Calendar) > 0 || c.Numbered && len(c.Rare) == 0 {
			return "has impossible levels"
		}
		return ""
	case kindNumber, kindBoolean, kindDuration:
		if len(c.Calendar) > 0 {
			return "has calendar features but no dates"
		}
	case kindDate, kindClock:
		limit = 1e11
	default:
		return "is of the unknown kind " + cell.Quote(string(c.Kind))
	}
	if !(-limit <= c.Min && c.Min <= c.Fill && c.Fill <= c.Max && c.Max <= limit) {
		return "has an impossible range"
	}
	if len(c.Levels)+len(c.Rare) > 0 {
		return "has levels but is no category"
	}
	for _, name := range c.Calendar {
		if _, ok := termNamed(name); !ok {
			return "has the unknown calendar feature " + cell.Quote(name)
		}
	}
	if !knownOrder(c.DateOrder) {
		return "has the unknown date order " + cell.Quote(c.DateOrder)
	}
	return ""
}

// FirstIsRarer reports whether Rarer is the first of two classes.
func (s *Schema) FirstIsRarer() bool { return s.Rarer != "" && s.Rarer == s.Classes[0] }
