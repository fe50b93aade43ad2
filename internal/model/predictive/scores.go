package predictive

import (
	"encoding/json"
	"math"
	"strconv"
)

// Scores are weighted means over labelled rows. A score that is undefined, or that belongs to the
// other task, is NaN. In JSON the first is null and the second is left out.
type Scores struct {
	Rows           int
	Classification bool
	// Lifetimes have only the LPPD, in which a time that was cut short counts by the chance of outlasting it, and the last three scores.
	Lifetimes bool

	// LPPD is the mean log predictive density, in target units. A value that has a probability counts by that.
	LPPD float64
	// Standardised scores are those of the target divided by its training standard deviation.
	LPPDStandardized float64
	RMSE             float64
	RMSEStandardized float64
	CRPS             float64
	// MAE is the mean absolute error of the mean or, if the model has none, of the median.
	MAE float64
	// R2 is the share of the scored targets' variance that the mean accounts for.
	R2 float64
	// Bias is the mean prediction less the mean target.
	Bias float64
	// Coverage90 is the share of targets between the 5% and 95% quantiles.
	Coverage90 float64
	// Coverage90Split counts a value that has a probability by the part of it that lies between those levels.
	// So it should be near 0.9 even for whole numbers, whose intervals hold more.
	Coverage90Split float64
	// GaussianNLLStandardized scores the Gaussian that has the predictive mean and sd.
	GaussianNLLStandardized float64

	Accuracy float64
	// Brier is the squared error of the probabilities, summed over classes: from 0 to 2.
	Brier float64
	// ECE is the expected calibration error of the top class, over ten equal bins.
	ECE float64
	// AUC, AveragePrecision and BaseRate are for the one of two classes that was rarer in training.
	// With 3 to 20 classes they are means over each class against the rest.
	AUC, AveragePrecision, BaseRate float64
	// Precision and Recall are those of the label, for the rarer of two classes.
	Precision, Recall float64

	// Events counts the lifetimes that were seen to end. Concordance is Harrell's C, of the restricted means.
	Events, Concordance float64
	// IntegratedBrier is the squared error of the chances of survival, weighted for censoring, and averaged
	// between the 10% and 90% quantiles of the times of the events that the model was fitted to.
	IntegratedBrier float64
}

type namedScore struct {
	key   string
	value *float64
}

func (s *Scores) named() []namedScore {
	if s.Lifetimes {
		return []namedScore{{"lppd", &s.LPPD}, {"concordance", &s.Concordance}, {"integrated_brier", &s.IntegratedBrier}, {"events", &s.Events}}
	}
	if s.Classification {
		return []namedScore{
			{"lppd", &s.LPPD}, {"accuracy", &s.Accuracy}, {"brier", &s.Brier}, {"ece", &s.ECE},
			{"auc", &s.AUC}, {"average_precision", &s.AveragePrecision}, {"base_rate", &s.BaseRate},
			{"precision", &s.Precision}, {"recall", &s.Recall},
		}
	}
	return []namedScore{
		{"lppd", &s.LPPD}, {"lppd_standardized", &s.LPPDStandardized},
		{"rmse", &s.RMSE}, {"rmse_standardized", &s.RMSEStandardized},
		{"crps", &s.CRPS}, {"coverage90", &s.Coverage90}, {"coverage90_split", &s.Coverage90Split},
		{"gaussian_nll_standardized", &s.GaussianNLLStandardized},
		{"mae", &s.MAE}, {"r2", &s.R2}, {"bias", &s.Bias},
	}
}

// NoScores returns the scores of no rows, all undefined.
func NoScores(classification bool) Scores {
	var s Scores
	for _, task := range [][2]bool{{true, false}, {false, true}, {}} {
		s.Classification, s.Lifetimes = task[0], task[1]
		for _, score := range s.named() {
			*score.value = math.NaN()
		}
	}
	s.Classification = classification
	return s
}

// MarshalJSON writes the task's scores and "rows".
func (s Scores) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for _, score := range s.named() {
		out = append(strconv.AppendQuote(out, score.key), ':')
		if finite(*score.value) {
			out = strconv.AppendFloat(out, *score.value, 'g', -1, 64)
		} else {
			out = append(out, "null"...)
		}
		out = append(out, ',')
	}
	out = strconv.AppendInt(append(out, `"rows":`...), int64(s.Rows), 10)
	return append(out, '}'), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Scores) UnmarshalJSON(data []byte) error {
	var values map[string]*float64
	if err := json.Unmarshal(data, &values); err != nil || values == nil {
		return err
	}
	_, classification := values["accuracy"]
	*s = NoScores(classification)
	_, s.Lifetimes = values["concordance"]
	for _, score := range s.named() {
		if v := values[score.key]; v != nil {
			*score.value = *v
		}
	}
	if rows := values["rows"]; rows != nil {
		s.Rows = int(*rows)
	}
	return nil
}
