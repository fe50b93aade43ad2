package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

type constraint struct {
	dataset.Ordered
	order int
}

func (o Options) constrained() bool { return len(o.Increasing)+len(o.Decreasing) > 0 }

// constraints lists each column once, by name, so that no order of the table or the options changes a draw.
func (o Options) constraints(schema *dataset.Schema) (all []constraint, err error) {
	for i, name := range slices.Concat(o.Increasing, o.Decreasing) {
		option, order := fault.Option("increasing"), 1
		if i >= len(o.Increasing) {
			option, order = "decreasing", -1
		}
		if classes := len(schema.Classes); classes > 2 {
			return nil, fault.Input("%s needs a number or two classes, and %s has %d classes, which have no order: "+
				"if they are grades, write them as numbers and use {task regression}", option, cell.Quote(schema.Target), classes)
		}
		column, err := schema.Ordered(name, option)
		switch {
		case err != nil:
			return nil, err
		case slices.Contains(all, constraint{column, -order}):
			return nil, fault.Input("{increasing} and {decreasing} both name column %s: keep one, or leave the column out with {ignore}", cell.Quote(column.Name))
		case !slices.Contains(all, constraint{column, order}):
			all = append(all, constraint{column, order})
		}
	}
	slices.SortStableFunc(all, func(a, b constraint) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

// covers reports whether a feature moves with the column's value.
func (c constraint) covers(feature int) bool {
	return !c.Idle && feature >= c.Feature && feature <= c.Feature+c.Cycles
}

// withConstraintsApart keeps the constrained columns out of contrasts, which would bring them back to the layers.
func (o Options) withConstraintsApart(columns scaling.Columns, schema *dataset.Schema) scaling.Columns {
	constraints, _ := o.constraints(schema)
	for feature := range columns.Apart {
		if slices.ContainsFunc(constraints, func(c constraint) bool { return c.covers(feature) }) {
			columns.Apart[feature] = true
		}
	}
	return columns
}

// withConstraints takes the constrained columns from the layers. A date loses its calendar, which would bring its cycles back.
func (o Options) withConstraints(inputs scaling.Inputs, data *dataset.Dataset) (scaling.Inputs, error) {
	constraints, err := o.constraints(data.Schema)
	if constraints = slices.DeleteFunc(constraints, func(c constraint) bool { return c.Idle }); len(constraints) == 0 {
		return inputs, err
	}
	standard := scaling.Standard(data.Scaling, len(data.Schema.Features()))
	var ordered scaling.Inputs
	for _, c := range constraints {
		ordered = append(ordered, scaling.Ordered(standard[c.Feature], data.Scaling, len(standard), c.Edges, c.order, o.linear()))
	}
	return scaling.WithOrdered(inputs, ordered, func(feature int) bool {
		return slices.ContainsFunc(constraints, func(c constraint) bool { return c.covers(feature) })
	}), nil
}

func (o Options) idleConstraints(schema *dataset.Schema) (warnings []string) {
	constraints, _ := o.constraints(schema)
	for _, c := range constraints {
		if c.Idle {
			warnings = append(warnings, fmt.Sprintf("column %s is constrained, but the model does not use it, so no prediction moves with it", cell.Quote(c.Name)))
		}
	}
	return warnings
}

// checkConstraintsAgainst lets a continued run name none of its origin's constraints, or some of them.
func (o Options) checkConstraintsAgainst(origin *Origin) error {
	constraints, err := o.constraints(origin.Schema)
	for _, c := range constraints {
		if !c.Idle && !slices.ContainsFunc(origin.Inputs, func(in scaling.Input) bool { return in.Feature == c.Feature && in.Order == c.order }) {
			return fault.Input("the run of {from} has no such constraint on column %s, and its model is kept: drop the constraint, or drop {from}", cell.Quote(c.Name))
		}
	}
	return err
}
