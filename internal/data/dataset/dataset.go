package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/data/outcome"
	"github.com/warmchain/warmchain/internal/data/table/cell"
)

// Dataset is a Frame split into parts, with the encoding that the rows to be learned from gave.
type Dataset struct {
	Schema                  *Schema
	Train, Validation, Test *Part // never nil
	// Scaling has the rows whose features, but not outcomes, set the scales of the inputs.
	Scaling *Part
	// LearnsTest says that the model takes in the test rows in the end.
	LearnsTest      bool
	Notes, Warnings []string
	OutlierWarning  string // empty if no target value is far from all the others
}

func (d *Dataset) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func (d *Dataset) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// Part is some rows, in the order of their file. It is safe for concurrent use.
type Part struct {
	outcome.Outcomes
	Lines []int32

	source string
	rows   []int32
	inputs []input
	group  *store
	keys   [][]float32 // the features of the schema's keys
}

// input joins a stored column to its encoding.
type input struct {
	*coder
	store  *store
	levels []float64       // the level of each of the store's labels
	names  map[int]float64 // the first feature of those that are new
}

func (in input) at(row int32) float64 {
	value := in.store.at(row)
	if in.levels != nil && !math.IsNaN(value) {
		return in.levels[int(value)]
	}
	return value
}

// Features writes the unscaled features of a row into out, in the order of Schema.Features.
func (p *Part) Features(row int, out []float64) {
	for _, in := range p.inputs {
		in.write(p.rows[row], out)
	}
	for i, key := range p.keys {
		out[len(out)-len(p.keys)+i] = float64(key[row])
	}
}

// Assemble makes the parts, with the schema that learn takes from the rows to be learned from.
func (f *Frame) Assemble(train, validation, test []Unit, split Split, learn func(*Dataset, []int32) error) (*Dataset, error) {
	if size(train) < minTrainRows || split.TestSize > 0 && len(test) == 0 || split.ValidationSize > 0 && len(validation) == 0 {
		return nil, fault.Input("%s: the split has %s to share, which cannot fill the held-out parts and leave %d rows for training: "+
			"add rows, or lower {test-size}, {val-size} or {folds}", f.data.source, f.countUnits(len(train)+len(validation)+len(test)), minTrainRows)
	}
	d := &Dataset{Notes: slices.Clone(f.data.notes), Warnings: slices.Clone(f.data.warnings)}
	trainRows, testBody, testRows := flatten(train), f.data, flatten(test)
	if f.test != nil {
		testBody, testRows = f.test, f.test.rows
		d.Notes, d.Warnings = append(d.Notes, f.test.notes...), append(d.Warnings, f.test.warnings...)
	}
	// Held-out rows have levels and ranges of their own, which the model must be able to take in.
	learnedRows := trainRows
	if d.LearnsTest = split.LearnsTest; d.LearnsTest {
		learnedRows = flatten(train, validation, test)
	} else if f.shares.group || f.shares.time {
		learnedRows = flatten(train, validation)
	}
	err := learn(d, learnedRows)
	if err != nil {
		return nil, err
	}
	f.learnStructure(d, learnedRows)
	f.learnCoverage(d.Schema, learnedRows)
	f.learnCadence(d.Schema, learnedRows)
	coders := d.Schema.coders()
	if d.Train, err = d.part(f.data, trainRows, coders, "training"); err != nil {
		return nil, err
	}
	if d.Validation, err = d.part(f.data, flatten(validation), coders, "validation"); err != nil {
		return nil, err
	}
	if d.Test, err = d.part(testBody, testRows, coders, "test"); err != nil {
		return nil, err
	}
	if d.Scaling = d.Train; len(learnedRows) > len(trainRows) {
		if d.Scaling, err = d.part(f.data, learnedRows, coders, "training"); err != nil {
			return nil, err
		}
	}
	if len(d.Schema.Classes) == 2 {
		d.Schema.Rarer = d.Schema.Classes[d.rarerClass()]
	}
	if err := f.learnTreatment(d); err != nil {
		return nil, err
	}
	d.noteGaps()
	d.noteReversedEvent()
	d.warnOfLeaks()
	if f.markPossibleEvent(d.Schema, trainRows); f.task == Regression && d.Schema.Event() == "" {
		d.OutlierWarning = d.outliers()
	}
	return d, nil
}

// rarerClass gives a tie to the second class, which is the 1 of 0 and 1, and the yes of no and yes.
func (d *Dataset) rarerClass() int {
	var weights [2]float64
	for _, p := range []*Part{d.Train, d.Validation} {
		for row, y := range p.Y {
			weights[int(y)] += p.At(row).Weight
		}
	}
	if weights[0] < weights[1] {
		return 0
	}
	return 1
}

func (d *Dataset) parts() []*Part { return []*Part{d.Train, d.Validation, d.Test} }

func (d *Dataset) part(b *body, rows []int32, coders []*coder, name string) (*Part, error) {
	p := &Part{source: b.source, rows: rows}
	if at := slices.IndexFunc(d.Schema.Columns, func(c Column) bool { return c.Kind == kindGroup }); at >= 0 {
		p.group = b.columns[at]
	}
	for _, c := range coders {
		if b.columns[c.position] == nil {
			return nil, b.absent(c.Name, "the training rows have")
		}
		p.inputs = append(p.inputs, newInput(c, b.columns[c.position]))
	}
	target := input{store: b.target}
	if d.Schema.Task == Classification {
		target.levels = newLevels(d.Schema.Classes, nil, false).ofLabels(b.target.labels)
		if err := d.dropUnseenClasses(p, b, target, name); err != nil {
			return nil, err
		}
	}
	p.Y, p.Lines = make([]float64, len(p.rows)), make([]int32, len(p.rows))
	for i, row := range p.rows {
		p.Y[i], p.Lines[i] = target.at(row), int32(b.line(row))
	}
	p.keys = d.Schema.keysOf(b, p.rows)
	b.fillQuantities(&p.Outcomes, p.rows)
	return p, nil
}

// dropUnseenClasses removes held-out rows to which the model could give no probability at all.
func (d *Dataset) dropUnseenClasses(p *Part, b *body, target input, name string) error {
	unseen := func(row int32) bool { return target.at(row) == unseenLevel }
	first := slices.IndexFunc(p.rows, unseen)
	if first < 0 {
		return nil
	}
	row, before := p.rows[first], len(p.rows)
	at := example{b.line(row), b.target.labels[int(b.target.at(row))]}
	if p.rows = slices.DeleteFunc(slices.Clone(p.rows), unseen); len(p.rows) == 0 {
		return b.target.errorAt(at, "is a class that no training row has, and so are those of all the %s rows: "+
			"check the labels, or split the rows in another way", name)
	}
	d.warn("%s: left out %s with a class that no training row has (the first is %s on line %d), "+
		"so the scores cover only the known classes", b.source, count(before-len(p.rows), name+" row"), cell.Quote(at.text), at.line)
	return nil
}

// noteGaps counts the values that are imputed, and the held-out labels that training did not have.
func (d *Dataset) noteGaps() {
	var imputed, novel alike
	for i, in := range d.Train.inputs {
		var missing, unseen int
		for _, p := range d.parts() {
			for _, row := range p.rows {
				if value := p.inputs[i].at(row); math.IsNaN(value) {
					missing++
				} else if in.Kind == kindCategory && value == unseenLevel {
					unseen++
				}
			}
		}
		column := "column " + cell.Quote(in.Name)
		if missing > 0 {
			imputed.add(in.Name, missing, fmt.Sprintf("%s: imputed %s with %s", column, count(missing, "missing value"), in.spell(in.Fill)))
		}
		novel.add(in.Name, unseen, fmt.Sprintf("%s: %s with a level that no training row has", column, count(unseen, "held-out row")))
	}
	d.Notes = slices.Concat(d.Notes, imputed.summedUp("imputed %s with typical ones, in %s: %s", "missing value"),
		novel.summedUp("%s that no training row has, in %s: %s", "held-out label"))
}
