package dataset

import (
	"math"

	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/data/table"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// KindExposure is the column to which the target's mean is proportional. It gives no feature.
const KindExposure Kind = "exposure"

const badExposure = "is not an exposure: give every row a number above 0"

func isExposure(value float64) bool { return value >= 1/maxMagnitude && value <= maxMagnitude }

// HasExposure reports whether one of the columns is an exposure.
func (s *Schema) HasExposure() bool { return s.position(KindExposure) >= 0 }

func (b *body) checkExposures() error {
	for _, row := range b.rows {
		if b.exposure == nil {
			break
		}
		if value := b.exposure.at(row); !isExposure(value) {
			text := ""
			if !math.IsNaN(value) {
				text = cell.FormatNumber(value)
			}
			return b.exposure.errorAt(example{b.line(row), text}, badExposure)
		}
	}
	return nil
}

// exposureColumn keeps a value from training in Fill, as an example.
func exposureColumn(s *store, rows []int32) Column {
	column := roleColumn(s, KindExposure, rows, true)
	column.Fill = s.at(rows[len(rows)/2])
	return column
}

// AsMeasure returns an exposure as the column of numbers or durations that it is read as.
func (c Column) AsMeasure() Column { return measuredAs(c, false).Column }

// Exposure returns a record's exposure, which is 0 if the model has none.
func (e *Encoder) Exposure(record table.Record) (float64, error) {
	if err := e.checkWidth(record); err != nil || e.exposure.at < 0 {
		return 0, err
	}
	value, _, err := e.exposure.read(record)
	if err == nil && !isExposure(value) {
		return 0, e.exposure.errorIn(record, badExposure)
	}
	return value, err
}

// Conditions returns what a prediction of a record takes beside its features.
func (e *Encoder) Conditions(record table.Record) (c outcome.Conditions, err error) {
	c.Exposure, err = e.Exposure(record)
	return c, err
}
