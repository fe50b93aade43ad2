package dataset

import (
	"errors"
	"math"
	"slices"
)

// Structure is how a table's rows belong together. The zero value takes them as independent.
type Structure struct {
	// Group and Series each add one feature, after those of the columns.
	Group  *Key      `json:"group,omitempty"`
	Series *Key      `json:"series,omitempty"`
	Time   *Timeline `json:"time,omitempty"`
}

// A Timeline is the span of the column along which the outcome may drift, in the units of Column.
type Timeline struct {
	Column string  `json:"column"`
	First  float64 `json:"first"`
	Last   float64 `json:"last"`
	// Step is the usual gap between one time and the next, and Steps counts them from First to Last.
	Step  float64 `json:"step"`
	Steps int     `json:"steps"`
	// Moments counts the different times.
	Moments int `json:"moments"`
}

// Keys lists the group and the series, if there are such, in the order of their features.
func (s Structure) Keys() []*Key {
	return slices.DeleteFunc([]*Key{s.Group, s.Series}, func(k *Key) bool { return k == nil })
}

// Independent reports whether there is no structure.
func (s Structure) Independent() bool { return s == Structure{} }

func (s *Schema) named(name string) int {
	return slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == name && c.Kind != kindIgnored })
}

// TimeFeature returns the place of the feature that holds the time, and its values at the ends of the Timeline.
func (s *Schema) TimeFeature() (feature int, first, last float64) {
	coders, features := s.coders(), make([]float64, s.width())
	c := coders[slices.IndexFunc(coders, func(c *coder) bool { return c.Name == s.Time.Column })]
	c.encode(s.Time.First, features)
	first = features[c.start]
	c.encode(s.Time.Last, features)
	return c.start, first, features[c.start]
}

func (s *Schema) validateStructure() error {
	for _, key := range s.Keys() {
		if len(key.Columns) == 0 || len(key.Columns) > mostKeyColumns || slices.ContainsFunc(key.Columns, func(name string) bool { return s.named(name) < 0 }) ||
			len(key.Names) == 0 || slices.ContainsFunc(key.Names, func(name []string) bool { return len(name) != len(key.Columns) }) {
			return errors.New("the groups or the series are not those of its columns")
		}
	}
	if t := s.Time; t != nil {
		if at := s.named(t.Column); at < 0 || s.Columns[at].width() == 0 || s.Columns[at].Kind == kindCategory || !(t.First < t.Last && t.Step > 0 && t.Steps > 0) {
			return errors.New("the span of time is impossible")
		}
	}
	return nil
}

// learnStructure lists the groups, series and times of the rows that the model will learn from.
func (f *Frame) learnStructure(d *Dataset, rows []int32) {
	s, r := d.Schema, f.roles
	s.Structure = Structure{}
	if r.group >= 0 && f.shares.group {
		s.Group = f.learnKey(s, []int{r.group}, rows)
		s.Group.Traits, _ = f.traitsOf(r.group, rows[:min(len(rows), inspectedRows)])
	}
	if r.time >= 0 && f.shares.time && s.Columns[r.time].width() > 0 {
		s.Time = newTimeline(s.Columns[r.time].Name, f.data.columns[r.time], rows)
	}
	if s.Time != nil && r.series != nil {
		s.Series = f.learnKey(s, r.series, rows)
	}
	d.Notes = append(d.Notes, f.assumed...)
}

// newTimeline is nil if all the rows are of one time.
func newTimeline(name string, s *store, rows []int32) *Timeline {
	times := distinctSorted(s, rows)
	if len(times) < 2 {
		return nil
	}
	gaps := make([]float64, len(times)-1)
	for i := range gaps {
		gaps[i] = times[i+1] - times[i]
	}
	t := &Timeline{Column: name, First: times[0], Last: times[len(gaps)], Moments: len(times)}
	t.Step = slices.Sorted(slices.Values(gaps))[(len(gaps)-1)/2]
	var steps float64
	for _, gap := range gaps { // one by one, since months differ in length
		steps += math.Round(gap / t.Step)
	}
	t.Steps = int(min(steps, math.MaxInt32))
	return t
}

func distinctSorted(s *store, rows []int32) []float64 {
	values := make([]float64, 0, 64)
	for _, row := range rows {
		if value := s.at(row); len(values) == 0 || value != values[len(values)-1] {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// structureDetails says what a column does for the structure.
func (s *Schema) structureDetails(c Column) string {
	switch {
	case s.Group != nil && s.Group.Columns[0] == c.Name:
		return count(len(s.Group.Names), "group") + ", each with an effect of its own"
	case s.Series != nil && slices.Contains(s.Series.Columns, c.Name):
		return "tells the series apart"
	case s.Time != nil && s.Time.Column == c.Name:
		return "the outcome may drift with it"
	}
	return ""
}

func (s *Schema) keyFeatures() (features []Feature) {
	for _, key := range s.Keys() {
		role := "series"
		if key == s.Group {
			role = "group"
		}
		features = append(features, Feature{Name: key.Columns[0] + ":" + role, Column: key.Columns[0],
			Encoding: "The place of the row's " + role + ", by " + list(key.Columns, mostKeyColumns) + ", among the names in the schema, from 0; negative for a new one."})
	}
	return features
}

// Group numbers the group of a row from 1. It is 0 without groups.
func (p *Part) Group(row int) int {
	if p.group == nil || math.IsNaN(p.group.at(p.rows[row])) {
		return 0
	}
	return int(p.group.at(p.rows[row])) + 1
}
