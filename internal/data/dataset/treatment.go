package dataset

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

const (
	// A number with more than fewDoses values is a dose.
	fewDoses = 6
	mostArms = 32
	// fewestArmRows are needed to compare a level with another.
	fewestArmRows = 3
)

// A Treatment is the input whose effect will be asked for.
type Treatment struct {
	Column string `json:"column"`
	// Arms are its levels, in order. A dose has none.
	Arms []Arm `json:"arms,omitempty"`
}

// An Arm is one level of a treatment. Its Value is what Schema.Setter takes.
type Arm struct {
	Label string  `json:"label"`
	Value float64 `json:"value"`
}

// TreatmentColumn is the column of a schema that has a Treatment.
func (s *Schema) TreatmentColumn() Column { return s.Columns[s.named(s.Treatment.Column)] }

// TreatmentFeatures are those from first up to end. There are none without a Treatment.
func (s *Schema) TreatmentFeatures() (first, end int) {
	for _, c := range s.coders() {
		if s.Treatment != nil && c.Name == s.Treatment.Column {
			return c.start, c.end
		}
	}
	return 0, 0
}

// EncoderOfUntreated is EncoderFor for a table that may lack the treatment, whose features are then left as they are.
func (s *Schema) EncoderOfUntreated(reader *table.Reader, dateOrder string) (*Encoder, error) {
	h := headingOf(reader)
	h.dialect.DateOrder, h.spare = dateOrder, s.Treatment.Column
	return s.newEncoder(h)
}

// HasInput reports whether the table has a column that gives features.
func (e *Encoder) HasInput(name string) bool {
	return slices.ContainsFunc(e.inputs, func(in *field) bool { return in.Name == name })
}

func (x index) findTreatment(name string, r *roles, taken map[int]fault.Option) (err error) {
	if r.treatment = -1; name == "" {
		return nil
	}
	if r.treatment, err = x.require(name, namedBy("treatment")); err != nil {
		return err
	}
	other := taken[r.treatment]
	if r.ignored[r.treatment] {
		other = "ignore"
	}
	return fault.Unless(other == "", "%s and {treatment} both name column %s: take it out of one", other, cell.Quote(name))
}

// keptTreatment finds the schema's own treatment, which is the only one that a continued run can have.
func (s *Schema) keptTreatment(given string, names index) (int, error) {
	at := -1
	if s.Treatment != nil {
		at = s.named(s.Treatment.Column)
	}
	return at, fault.Unless(given == "" || slices.Contains(names.matches(given), at),
		"{treatment} %s is not how the run of {from} was fitted, and its columns keep their uses: drop {treatment}, or drop {from}", cell.Quote(given))
}

// learnTreatment lists the levels among the rows that the model will learn from.
func (f *Frame) learnTreatment(d *Dataset) error {
	if f.roles.treatment < 0 {
		return nil
	}
	column := d.Schema.Columns[f.roles.treatment]
	name := cell.Quote(column.Name)
	switch {
	case column.width() == 0:
		return fault.Input("{treatment} %s is of no use as an input (%s): the table needs rows of at least two treatments", name, column.Remark)
	case column.Kind == kindDate || column.Kind == kindClock:
		return fault.Input("{treatment} %s holds dates or times: name a column of labels or doses, such as one that is 1 from the day of a change", name)
	}
	in := d.Scaling.inputs[slices.IndexFunc(d.Scaling.inputs, func(in input) bool { return in.position == f.roles.treatment })]
	d.Schema.Treatment = &Treatment{Column: column.Name}
	counts := map[float64]int{}
	for _, row := range d.Scaling.rows {
		if value := in.at(row); !math.IsNaN(value) {
			counts[value]++
		}
		if column.Kind != kindCategory && len(counts) > fewDoses {
			return nil
		}
	}
	var arms []Arm
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		if label, named := column.armLabel(value); named && counts[value] >= fewestArmRows {
			arms = append(arms, Arm{label, value})
		}
	}
	switch {
	case len(arms) < 2:
		return fault.Input("{treatment} %s needs two levels with at least %d training rows each, and has %d: add rows", name, fewestArmRows, len(arms))
	case len(arms) > mostArms:
		return fault.Input("{treatment} %s has %d levels, and the limit is %d: join some", name, len(arms), mostArms)
	case len(arms) < len(counts):
		d.warn("column %s: some levels have too few rows to be given an effect, which leaves %d", name, len(arms))
	}
	d.Schema.Treatment.Arms = arms
	return nil
}

// armLabel has no name for rare levels that are pooled.
func (c Column) armLabel(value float64) (label string, named bool) {
	switch rare := int(value) - len(c.Levels) - 1; {
	case c.Kind == kindBoolean:
		return c.Words()[int(value)], true
	case c.Kind != kindCategory:
		return c.spell(value), true
	case value == unseenLevel || rare == -1:
		return "", false
	case rare >= 0:
		return c.Rare[rare], true
	}
	return c.Levels[int(value)], true
}

// Find returns the place of the arm with a label, which is matched as a category's is, or −1.
func (t *Treatment) Find(text string) int {
	labels := make([]string, len(t.Arms))
	for i, arm := range t.Arms {
		labels[i] = arm.Label
	}
	return int(newLevels(labels, nil, false).ofLabels([]string{text})[0])
}

func (s *Schema) validateTreatment() error {
	t := s.Treatment
	if t == nil {
		return nil
	}
	if at := s.named(t.Column); at < 0 || s.Columns[at].width() == 0 || len(t.Arms) == 1 || len(t.Arms) > mostArms {
		return errors.New("the treatment is not one of its inputs")
	}
	c := s.TreatmentColumn()
	outside := func(arm Arm) bool { return arm.Value < 0 || arm.Value > float64(len(c.Levels)+len(c.Rare)) }
	if c.Kind == kindCategory && (len(t.Arms) == 0 || slices.ContainsFunc(t.Arms, outside)) {
		return errors.New("the treatment's levels are not those of its column")
	}
	return nil
}

func (s *Schema) treatmentDetails(c Column) string {
	switch {
	case s.Treatment == nil || s.Treatment.Column != c.Name:
		return ""
	case s.Treatment.Arms == nil:
		return "the treatment, as a dose"
	}
	return "the treatment"
}
