package predict

import (
	"bytes"
	"encoding/json"
	"math"

	"github.com/warmchain/warmchain/internal/model/predictive"
)

// Evaluation is a table's scores, and where the model fails. Its JSON is flat but for the two lists.
type Evaluation struct {
	Scores predictive.Scores
	// Constant scores the best guess that reads no column: the scored rows' own mean, or their shares of the classes.
	// It has MAE and RMSE, or else LPPD, Accuracy and Brier. For lifetimes it is their Kaplan-Meier curve, and has IntegratedBrier.
	Constant predictive.Scores
	// Class is the one of two that the scores of ranking are about.
	Class  string
	Groups []Group
	Worst  []Miss
}

// Group is the rows that share one value of a column, or one band of a number.
type Group struct {
	Value  string
	Scores predictive.Scores
}

// MarshalJSON leaves out the lists that were not asked for.
func (e Evaluation) MarshalJSON() ([]byte, error) {
	constant := map[string]*float64{"constant_mae": orNull(e.Constant.MAE), "constant_rmse": orNull(e.Constant.RMSE)}
	if c := e.Constant; c.Classification {
		constant = map[string]*float64{"constant_lppd": &c.LPPD, "constant_accuracy": &c.Accuracy, "constant_brier": &c.Brier}
	}
	if e.Constant.Lifetimes {
		constant = map[string]*float64{"constant_integrated_brier": orNull(e.Constant.IntegratedBrier)}
	}
	return joinObjects(e.Scores, constant, struct {
		Groups []Group `json:"groups,omitempty"`
		Worst  []Miss  `json:"worst,omitempty"`
	}{e.Groups, e.Worst})
}

// MarshalJSON puts the scores beside the value.
func (g Group) MarshalJSON() ([]byte, error) {
	return joinObjects(map[string]string{"value": g.Value}, g.Scores)
}

// joinObjects writes one JSON object with the keys of all.
func joinObjects(values ...any) ([]byte, error) {
	var members [][]byte
	for _, value := range values {
		object, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		if len(object) > len("{}") {
			members = append(members, object[1:len(object)-1])
		}
	}
	return []byte("{" + string(bytes.Join(members, []byte(","))) + "}"), nil
}

func orNull(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// bestConstant takes the weight of each value of the target as its rank's Hits.
func bestConstant(targets []predictive.Rank, of predictive.Scores) predictive.Scores {
	var total, mean float64
	for _, target := range targets {
		total += target.Hits
		mean += (target.Score - mean) * (target.Hits / total)
	}
	c := predictive.NoScores(of.Classification)
	if c.Rows = of.Rows; c.Classification {
		c.LPPD, c.Accuracy, c.Brier = 0, 0, 1
		for _, target := range targets {
			share := target.Hits / total
			c.LPPD, c.Accuracy, c.Brier = c.LPPD+share*math.Log(share), max(c.Accuracy, share), c.Brier-share*share
		}
		return c
	}
	c.MAE, c.RMSE = 0, 0
	for _, target := range targets {
		share, miss := target.Hits/total, target.Score-mean
		c.MAE, c.RMSE = c.MAE+share*math.Abs(miss), math.Hypot(c.RMSE, math.Sqrt(share)*miss)
	}
	return c
}
