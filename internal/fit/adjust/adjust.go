// Package adjust undoes what the prior does to a treatment's effect. It shrinks a small effect, and credits a confounded one to
// the columns that go with the treatment (Hahn, Murray and Carvalho 2020). So each draw's residuals are regressed on the part
// of the treatment that those columns do not explain (Robinson 1988), and the slopes are kept as a correction to that draw.
package adjust

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/warmchain/warmchain/internal/base/pick"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/treatment"
)

const (
	mostRows = 1_000_000
	// mostValues bounds each of the residuals, the controls and the regression's columns, which are all in memory.
	mostValues                           = 1 << 23
	mostDraws, mostControls, mostColumns = 128, 96, 48
	mostModifiers                        = 16
)

// A study is the rows whose treatment is known.
type study struct {
	*treatment.Adjustment
	model  *model.Model // of the Adjustment's draws
	rows   model.Rows
	toggle *treatment.Switch
	// root has the square roots of the rows' weights, and size what their corrections are proportional to.
	root, size []float64
	// basis has a column for each of its parts.
	basis [][]float64
	// known is nil but for lifetimes, whose residuals it multiplies.
	known []float64
}

// Fit is for the rows that the model's draws were conditioned on. It gives nil for a model without a treatment.
func Fit(ctx context.Context, m *model.Model, rows model.Rows, threads int) (*treatment.Adjustment, error) {
	if m.Schema.Treatment == nil {
		return nil, nil
	}
	s := newStudy(m, rows.AtMost(mostRows))
	if s == nil {
		return nil, nil
	}
	centred := make([][]float64, len(s.basis))
	for i, part := range s.basis {
		centred[i] = slices.Clone(part)
		floats.AddConst(-stat.Mean(part, s.rows.Weight), centred[i])
		floats.Mul(centred[i], s.root)
	}
	chosen, found := compare(m, s.rows, s.root, centred)
	mains := s.assign(repeats(chosen, centred[0]))
	if !found {
		return s.Adjustment, nil
	}
	residuals, err := s.residuals(ctx, threads)
	if err != nil {
		return nil, err
	}
	return s.Adjustment, s.correct(chosen, mains, residuals)
}

// newStudy is nil if the treatment does not vary among the rows.
func newStudy(m *model.Model, all model.Rows) *study {
	s, arms := &study{Adjustment: new(treatment.Adjustment), toggle: treatment.NewSwitch(m.Schema, m.Inputs)}, m.Schema.Treatment.Arms
	var known []int
	var values []float64
	for row := range all.Len() {
		if value := s.toggle.Read(all.Row(row)); !math.IsNaN(value) && all.At(row).Weight > 0 {
			known, values = append(known, row), append(values, value)
		}
	}
	if len(known) == 0 || floats.Min(values) == floats.Max(values) {
		return nil
	}
	if s.rows = all; len(known) < all.Len() {
		s.rows = all.Pick(known)
	}
	s.Draws = pick.Spread(len(m.Draws), s.room(mostDraws*m.Outputs())/m.Outputs()+2)
	if m.Spec.FollowUp.Lifetimes() {
		s.Draws = pick.Spread(len(m.Draws), min(len(s.Draws), lifetimeDraws))
	}
	s.model = m.Only(s.Draws)
	if s.Shares = make([]float64, len(arms)); len(arms) == 0 {
		s.Dose = new(treatment.Dose)
		s.Dose.Mean, s.Dose.SD = stat.PopMeanStdDev(values, s.rows.Weight)
	}
	if s.rows.Exposure != nil {
		s.Exposure = stat.Mean(s.rows.Exposure, s.rows.Weight)
	}
	if m.Spec.FollowUp.Lifetimes() {
		s.restrict(values)
	}
	s.basis = make([][]float64, s.Parts())
	parts := make([]float64, s.Parts())
	for row, value := range values {
		s.Basis(arms, value, parts)
		for i, part := range parts {
			s.basis[i] = append(s.basis[i], part)
		}
		one := s.rows.At(row)
		s.root, s.size = append(s.root, math.Sqrt(one.Weight)), append(s.size, s.Size(one.Exposure))
	}
	return s
}

// room is how many columns fit in memory, up to most.
func (s *study) room(most int) int { return min(mostValues/s.rows.Len(), most) }

// repeats is the design effect of a centred column: how many rows of a cluster say no more about it than one.
func repeats(c comparison, part []float64) float64 {
	if c.clusters.cells == len(part) {
		return 1
	}
	sums := c.clusters.sums(c.root, part)
	if c.clusters.cells == 1 { // one series, which was treated for a long stretch or two
		return max(float64(len(part))/fewestClusters, 1)
	}
	return max(floats.Dot(sums, sums)/max(floats.Dot(part, part), math.SmallestNonzeroFloat64), 1)
}

// assign fits who tends to get which treatment, and returns the terms that it chose from.
func (s *study) assign(repeats float64) []mainTerm {
	picked := pick.Spread(s.rows.Len(), mostAssignmentRows)
	if len(picked) < s.rows.Len() { // evenly spread rows could all be of one arm, where arms take turns
		for i := range picked {
			_, place := math.Modf(float64(i) * math.Phi)
			picked[i] = int(place * float64(s.rows.Len()))
		}
	}
	rows := s.rows.Pick(picked)
	var targets [][]float64
	first := slices.Repeat([]float64{1}, len(picked))
	for _, part := range s.basis {
		targets = append(targets, pick.At(part, picked))
		floats.Sub(first, targets[len(targets)-1])
	}
	if s.Dose == nil {
		targets = slices.Insert(targets, 0, first)
	}
	mains := mainTerms(s.model, s.toggle.Places(), rows, targets)
	from := candidates(mains, rows)
	repeats = max(repeats*float64(len(picked))/float64(s.rows.Len()), 1)
	for i, target := range targets {
		if s.Assignment = append(s.Assignment, regress(target, s.Dose == nil, rows, from, repeats)); s.Dose == nil {
			s.Shares[i] = stat.Mean(target, rows.Weight)
		}
	}
	if s.Dose != nil {
		left := column(rows, s.Assignment[0].Of)
		floats.Sub(left, targets[0])
		s.Dose.Unexplained = s.Dose.SD * stat.PopStdDev(left, rows.Weight)
	}
	return mains[:min(len(mains), s.room(mostControls), int(float64(s.rows.Len())/rowsPerTerm))]
}

// residuals gives [output][draw][row]. The effects of groups and time are left in them, since those will have taken up
// some of the treatment's.
func (s *study) residuals(ctx context.Context, threads int) ([][][]float64, error) {
	m, draws := s.model, len(s.Draws)
	residuals := make([][][]float64, m.Outputs())
	for output := range residuals {
		observed := slices.Clone(s.rows.Y)
		for row, y := range s.rows.Y {
			if len(m.Schema.Classes) > 0 {
				observed[row] = 1 - min(math.Abs(y-float64(output)), 1)
			} else if s.Horizon > 0 {
				observed[row] = min(y, s.Horizon)
			}
		}
		for range draws {
			residuals[output] = append(residuals[output], slices.Clone(observed))
		}
	}
	add := func(m *model.Model, rows model.Rows, sign float64) error {
		return model.InBlocks(ctx, rows.Len(), threads, func() func(first, end int) {
			means := m.NewMeansUpTo(s.Horizon)
			return func(first, end int) {
				means.Each(rows.Slice(first, end), func(row int, values []float64) {
					for i, value := range values {
						residuals[i/draws][i%draws][first+row] += sign * value
					}
				})
			}
		})
	}
	keys := m.Spec.Effects.Keys()
	if err := add(m, s.rows, -1); err != nil || keys == 0 {
		return residuals, err
	}
	alike := model.Rows{X: slices.Clone(s.rows.X), Outcomes: s.rows.Outcomes}
	for row := range alike.Len() {
		s.toggle.Set(alike.Row(row), m.Schema.TreatmentColumn().Fill)
	}
	if err := add(m, alike, 1); err != nil {
		return nil, err
	}
	for row := range alike.Len() {
		clear(alike.Row(row)[alike.Width()-keys:])
	}
	bare := *m
	bare.Draws = nil
	for _, draw := range m.Draws {
		bare.Draws = append(bare.Draws, slices.Clone(draw))
		clear(bare.Draws[len(bare.Draws)-1][m.Spec.NetworkDim():])
	}
	return residuals, add(&bare, alike, -1)
}

// correct controls for the expected treatment and for the main terms, so that where all is linear it gives least squares' answer.
func (s *study) correct(chosen comparison, mains []mainTerm, residuals [][][]float64) error {
	r := &regression{comparison: chosen, parts: s.Parts(), priors: make([]float64, s.Parts())}
	scaled := func(values []float64) []float64 {
		floats.Mul(values, s.size)
		floats.Mul(values, s.root)
		return values
	}
	valuesOf := func(term treatment.Term) []float64 { return column(s.rows, term.Of) }
	r.control(scaled(slices.Repeat([]float64{1}, s.rows.Len())))
	expected := make([]float64, len(s.Assignment))
	for i := range expected {
		r.control(scaled(column(s.rows, func(row []float32) float64 { s.Expected(row, expected); return expected[i] })))
	}
	for _, main := range mains {
		r.control(scaled(valuesOf(main.Term)))
	}
	for _, part := range s.basis {
		r.columns = append(r.columns, slices.Clone(scaled(part)))
		r.clean(r.columns[len(r.columns)-1])
	}
	var means [][]float64
	for _, draws := range residuals {
		mean := make([]float64, s.rows.Len())
		for _, residual := range draws {
			if floats.Mul(residual, s.root); s.known != nil {
				floats.Mul(residual, s.known)
			}
			floats.Add(mean, residual)
		}
		r.clean(mean)
		means = append(means, mean)
	}
	_, freedom := r.leverages()
	most := min(s.room(mostColumns)/r.parts-1, mostModifiers, int(freedom)/rowsPerTerm)
	for _, modifier := range r.modifiers(mains, valuesOf, means, max(most, 0)) {
		s.Modifiers = append(s.Modifiers, modifier.Term)
		r.modify(valuesOf(modifier.Term), modifier.binary, s.basis)
	}
	for _, values := range slices.Concat(r.columns, slices.Concat(residuals...)) {
		r.clean(values)
	}
	leverages, freedom := r.leverages()
	s.Freedom, s.Comparison = freedom, chosen.name
	for _, draws := range residuals {
		correction, err := r.solve(draws, leverages)
		if err != nil {
			return err
		}
		s.Corrections = append(s.Corrections, correction)
	}
	return nil
}
