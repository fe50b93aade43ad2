package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Feature is one input of the network.
type Feature struct {
	Name      string `json:"name"`
	Column    string `json:"column"`
	Indicator bool   `json:"indicator"` // 0 or 1, unless it numbers rare levels
	Encoding  string `json:"encoding"`  // how to compute it, in one sentence
}

// Features lists the features in the order in which they are written. No two have the same name.
func (s *Schema) Features() []Feature {
	var features []Feature
	taken := map[string]bool{}
	for _, c := range s.Columns {
		own := c.features()
		if c.Kind == kindCategory && s.Covered != nil {
			own[0].Encoding += " For a new level it is a small negative number, which stands for the level's name."
		}
		features = append(features, own...)
	}
	features = append(features, s.keyFeatures()...)
	for i := range features {
		name := &features[i].Name
		for base, n := *name, 2; taken[*name]; n++ {
			*name = base + "#" + strconv.Itoa(n)
		}
		taken[*name] = true
	}
	return features
}

// Category locates a column of labels among the features: one for each of Levels, from First on,
// and then, if Rare is positive, one that runs from 0 to Rare.
type Category struct{ First, Levels, Rare int }

// Categories lists the columns of labels in order.
func (s *Schema) Categories() []Category {
	var categories []Category
	first := 0
	for _, c := range s.Columns {
		if c.Kind == kindCategory {
			category := Category{first, len(c.Levels), min(len(c.Rare), 1)}
			if c.Numbered {
				category.Rare += len(c.Rare)
			}
			categories = append(categories, category)
		}
		first += c.width()
	}
	return categories
}

func (c Column) features() []Feature {
	if c.width() == 0 {
		return nil
	}
	var features []Feature
	name, gap := strconv.Quote(c.Name), "; a missing value counts as "+c.spell(c.Fill)+"."
	add := func(suffix string, indicator bool, encoding string) {
		features = append(features, Feature{c.Name + suffix, c.Name, indicator, encoding})
	}
	switch c.Kind {
	case kindNumber:
		add("", c.Binary, "The value of "+name+gap)
	case kindBoolean:
		add("", true, "1 if "+name+" is true, else 0"+gap)
	case kindDuration:
		add(":seconds", false, "The seconds, with their fraction, in "+name+gap)
	case kindDate:
		add(":trend", false, "The days, with their fraction, from 1970-01-01 00:00 UTC to "+name+gap)
	case kindClock:
		add(":hours", false, "The hours, with their fraction, from midnight to "+name+gap)
	}
	if c.Below {
		add(":below", true, "1 if "+name+" is written as a limit that it was below, such as <0.5, else 0. Its value is then that limit.")
	}
	if c.Above {
		add(":above", true, "1 if "+name+" is written as a limit that it was above, such as >100, else 0. Its value is then that limit.")
	}
	for _, level := range c.Levels {
		add("="+level, true, fmt.Sprintf("1 if %s is %q, else 0%s", name, level, gap))
	}
	if c.Numbered {
		add(":other", true, "0 if "+name+" has a value with a feature of its own; 2, 3, … for the rare levels in the schema's order; else 1.")
	} else if len(c.Rare) > 0 {
		add(":other", true, "1 if "+name+" has a value with no feature of its own, else 0.")
	}
	for _, calendar := range c.Calendar {
		t, _ := termNamed(calendar)
		add(":"+t.name, t.name == weekendTerm, "From "+name+" in UTC, "+t.formula+gap)
	}
	if c.HasGaps {
		add(":missing", true, "1 if "+name+" is missing, else 0.")
	}
	return features
}

// spell writes one of the column's stored values for people.
func (c Column) spell(value float64) string {
	switch c.Kind {
	case kindCategory:
		return strconv.Quote(c.Levels[int(value)])
	case kindBoolean:
		return strconv.FormatBool(value == 1)
	}
	return cell.Value{Kind: c.Kind.cells(), Number: value}.String()
}

// Example spells a typical value of a used column, so that the model reads it with no doubt.
func (c Column) Example() string {
	switch {
	case c.Kind == kindCategory:
		return c.Levels[int(c.Fill)]
	case c.Zoned():
		return cell.Time(c.Fill).Format(time.RFC3339Nano)
	case c.Written != nil && c.Written.Clock == eitherFirst && c.Kind == kindDuration:
		minutes := int(math.Abs(c.Fill) / 60)
		return fmt.Sprintf("%.0f:%02d", math.Copysign(float64(minutes/60), c.Fill), minutes%60)
	}
	return c.spell(c.Fill)
}

// ColumnReading says how one column was read.
type ColumnReading struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
}

// Describe says how each column of the training file was read, used or not.
func (s *Schema) Describe() []ColumnReading {
	readings := make([]ColumnReading, len(s.Columns))
	for i, c := range s.Columns {
		details := append(s.details(c), s.structureDetails(c), s.treatmentDetails(c), c.Remark)
		if c.limitFeatures() > 0 {
			details = append(details, "limits read and marked")
		}
		if c.HasGaps {
			details = append(details, "gaps imputed and marked")
		}
		details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
		readings[i] = ColumnReading{c.Name, string(c.Kind), strings.Join(details, "; ")}
	}
	return readings
}

func (s *Schema) details(c Column) []string {
	const shown = 5
	if q := quantityOf(c.Kind); q != nil {
		return []string{q.purpose}
	}
	switch c.Kind {
	case kindTarget:
		if s.Task == Classification {
			return []string{fmt.Sprintf("%d classes: %s", len(s.Classes), list(s.Classes, shown))}
		}
		if c.Written != nil && c.Written.Duration {
			return []string{"a duration, in seconds"}
		}
		return []string{"a number"}
	case kindGroup:
		return []string{"keeps rows together in the split"}
	case kindBoolean:
		return []string{c.Words()[1] + " is 1 and " + c.Words()[0] + " is 0"}
	case kindNumber:
		return []string{fmt.Sprintf("%.12g to %.12g", c.Min, c.Max)}
	case kindDuration:
		return []string{c.spell(c.Min) + " to " + c.spell(c.Max)}
	case kindCategory:
		details := []string{count(len(c.Levels), "level") + ": " + list(c.Levels, shown)}
		if c.Numbered {
			details = append(details, count(len(c.Rare), "rarer level"))
		} else if len(c.Rare) > 0 {
			details = append(details, count(len(c.Rare), "rare level")+" pooled")
		}
		return details
	case kindDate, kindClock:
		uses := []string{"trend"}
		for _, name := range c.Calendar {
			t, _ := termNamed(name)
			uses = append(uses, t.cycle)
		}
		order := map[string]string{dayFirst: "day first", monthFirst: "month first"}[c.DateOrder]
		return []string{c.spell(c.Min) + " to " + c.spell(c.Max), order, strings.Join(slices.Compact(uses), ", ")}
	}
	return nil
}
