package outcome

import (
	"reflect"
	"slices"
	"testing"
)

// The rows are made by reflection, so that a new column fails here until every method carries it.
func TestEveryColumnTravelsWithItsRow(t *testing.T) {
	var all, rebuilt Outcomes
	fields := reflect.ValueOf(&all).Elem()
	for i := range fields.NumField() {
		first := float64(10*i + 1)
		fields.Field(i).Set(reflect.ValueOf([]float64{first, first + 1, first + 2}))
	}
	for row := range all.Len() {
		rebuilt.Append(all.At(row))
	}
	for how, got := range map[string]Outcomes{"row by row": rebuilt, "in parts": Concat(all.Slice(0, 1), all.Pick([]int{2, 1}).Pick([]int{1, 0}))} {
		if !reflect.DeepEqual(got, all) {
			t.Errorf("%s: %v, want %v", how, got, all)
		}
	}
}

func TestRowsWithoutWeightsCountOnce(t *testing.T) {
	plain := Outcomes{Y: []float64{1, 2}}
	if both := Concat(plain, plain); both.Weight != nil || both.Exposure != nil || both.TotalWeight() != 4 || both.At(3) != Of(2) {
		t.Errorf("unweighted parts gave %v", both)
	}
	if both := Concat(Outcomes{Y: []float64{0}, Weight: []float64{3}}, plain); !slices.Equal(both.Weight, []float64{3, 1, 1}) || both.TotalWeight() != 5 {
		t.Errorf("a weighted and an unweighted part gave %v", both)
	}
}
