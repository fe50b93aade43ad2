package dataset

import (
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/table"
)

// FindColumn finds the column that an option names, as the options of a fit do.
func FindColumn(reader *table.Reader, name string, option fault.Option) (int, error) {
	return newIndex(headingOf(reader)).require(name, namedBy(option))
}
