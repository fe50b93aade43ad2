package model_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/answer/predict"
	"github.com/warmchain/warmchain/internal/base/fault"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/mlp"
	"github.com/warmchain/warmchain/internal/model/modeltest"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// FuzzDecode gets past the checksum by forging it. Whatever loads must then predict.
func FuzzDecode(f *testing.F) {
	student, logged := modeltest.Numeric(1, nil, 1), modeltest.Numeric(1, []int{2}, 1)
	student.Spec.Likelihood, student.Spec.DF = mlp.StudentT, 3
	logged.Target.Transform = predictive.Log1p
	for _, m := range []*model.Model{student, logged, modeltest.Regression(), modeltest.Classifier("a", "b")} {
		header, _ := json.Marshal(m)
		draw, _ := binary.Append(nil, binary.LittleEndian, m.Draws[0])
		f.Add(header, draw, uint16(2*len(m.Draws[0])), 0.25, 1e30)
	}
	f.Fuzz(func(t *testing.T, header, pattern []byte, length uint16, weight, x float64) {
		draws := make([]float32, length)
		for i := range draws {
			if words := len(pattern) / 4; words > 0 {
				draws[i] = math.Float32frombits(binary.LittleEndian.Uint32(pattern[4*(i%words):]))
			}
		}
		m, err := model.Decode("m", forge(t, version1, json.RawMessage(header), draws, []float64{weight, 1 - weight}, []int32{0, 1}))
		if err == nil {
			checkPredicts(t, m, x)
		} else if !fault.IsInput(err) {
			t.Fatalf("not an input error: %v", err)
		}
	})
}

func checkPredicts(t *testing.T, m *model.Model, x float64) {
	engine := predict.New(m)
	row := map[string]any{}
	for _, column := range engine.Describe().Columns {
		if row[column.Name] = column.Example; column.Kind == "number" {
			row[column.Name] = x
		}
	}
	layout, err := engine.NewLayout(predict.Asked{Samples: 1, Simulate: 2})
	if err != nil {
		t.Fatal(err)
	}
	err = engine.Rows(t.Context(), []map[string]any{row}, layout, 1, func(_ int, result *predict.Result) {
		for i, v := range layout.Numbers(nil, result) {
			if math.IsInf(v, 0) || math.IsNaN(v) && (i >= 4 || m.Mixture().HasMoments()) {
				t.Errorf("%s is %v", layout.Names[i], v)
			}
		}
	})
	if err != nil && !fault.IsInput(err) {
		t.Fatal(err)
	}
}
