package warmchain

import (
	"context"
	"io"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/terminal"
	"github.com/warmchain/warmchain/internal/fit/run"
)

// TotalOptions say which totals to give, and what of each. The zero value gives one, of all the rows.
type TotalOptions struct {
	// By names a column whose values each get a total. The model need not use it.
	By string
	// Quantiles, each from 0.001 to 0.999, default to 0.05 and 0.95. An empty slice that is not nil asks for none.
	Quantiles []float64
	// Above asks for the probability that the total is more than each value.
	Above []float64
	// Seed picks the simulation behind Quantiles and Above.
	Seed uint64
	// Threads defaults to the processors that this process may use. It never changes a number.
	Threads int
}

// Total is the sum of some Rows' outcomes or, for a classifier, the count of one Class among them: its Mean, SD, Quantiles
// and Above. Value is the rows' own in the column [TotalOptions].By.
type Total = predict.Total

// Totals predicts the sum of data's outcomes, with the doubt that the rows share and the noise of each.
// Its memory does not grow with the rows.
func (m *Model) Totals(ctx context.Context, data Table, options TotalOptions) ([]Total, error) {
	totals, err := m.addUp(ctx, data, options)
	if err != nil {
		return nil, public(err)
	}
	return totals.List(), nil
}

// TotalsCSV is [Model.Totals] as predict --total writes it.
func (m *Model) TotalsCSV(ctx context.Context, out io.Writer, data Table, options TotalOptions) error {
	totals, err := m.addUp(ctx, data, options)
	if err == nil {
		_, err = terminal.Guard(out).Write(totals.CSV())
	}
	return public(err)
}

func (m *Model) addUp(ctx context.Context, data Table, options TotalOptions) (*predict.Totals, error) {
	if err := run.CheckThreads(options.Threads); err != nil {
		return nil, err
	}
	totals, err := m.engine.NewTotals(predict.Asked{Quantiles: options.Quantiles, Above: options.Above, Seed: options.Seed}, options.By, options.Threads)
	if err != nil {
		return nil, err
	}
	opened, err := data.open()
	if err != nil {
		return nil, err
	}
	notes, err := totals.AddTable(ctx, opened)
	data.tell(notes)
	return totals, err
}
