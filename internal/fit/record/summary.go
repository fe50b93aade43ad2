package record

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"

	"github.com/warmchain/warmchain/internal/fit/timing"

	"github.com/warmchain/warmchain/internal/base/envelope"
	"github.com/warmchain/warmchain/internal/fit/diag"
	"github.com/warmchain/warmchain/internal/fit/plan"
	"github.com/warmchain/warmchain/internal/fit/rundir"
	"github.com/warmchain/warmchain/internal/model"
	"github.com/warmchain/warmchain/internal/model/predictive"
)

// SummaryName is the name of the summary's record.
const SummaryName = "summary"

// Summary is the last result of a run. It is saved after the model file, and vouches for it.
type Summary struct {
	Counts   plan.Counts `json:"counts"`
	Extended bool        `json:"extended"`
	Cuts     []plan.Cut  `json:"cuts"`
	Selected []int       `json:"selected"`
	// ModelDraws is the number of draws in the model file.
	ModelDraws    int    `json:"model_draws"`
	ModelChecksum string `json:"model_checksum"`
	// Test scores of the posterior and of the selected networks; nil where there are none.
	Test      *predictive.Scores `json:"test"`
	Ensemble  *predictive.Scores `json:"ensemble"`
	Diagnosis diag.Report        `json:"diagnosis"`
	Warnings  []string           `json:"warnings"`
	Cost      timing.Cost        `json:"cost"`
}

// Arrays implements rundir.Record.
func (*Summary) Arrays() envelope.Arrays { return nil }

// Summary loads the summary, or nil unless the run is finished and its model file is whole.
func (r *Run) Summary() (*Summary, error) {
	length, extended, err := r.Length()
	if err != nil {
		return nil, err
	}
	summary, err := Find[Summary](r, SummaryName)
	if summary == nil || summary.Counts.Draws != length.Draws || len(summary.Cuts) > 0 && summary.Extended != extended {
		return nil, err
	}
	checksum, err := r.ModelChecksum()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case checksum != summary.ModelChecksum:
		return nil, r.setModelAside()
	}
	return summary, nil
}

// setModelAside lets a model file that the summary does not vouch for be written again, unless a later release wrote it.
func (r *Run) setModelAside() error {
	path := r.Dir.Path(rundir.ModelName)
	if _, err := r.Model(); errors.Is(err, envelope.ErrNewer) {
		return err
	}
	r.warnDamaged(envelope.Damaged(path, errors.New("it is not the file that this run wrote")))
	return nil
}

// Model loads the model file of a finished run.
func (r *Run) Model() (*model.Model, error) {
	path := r.Dir.Path(rundir.ModelName)
	contents, err := r.Dir.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return model.Decode(path, contents)
}

// ModelChecksum is that of the model file as it is now.
func (r *Run) ModelChecksum() (string, error) {
	contents, err := r.Dir.ReadFile(r.Dir.Path(rundir.ModelName))
	return fmt.Sprintf("%x", sha256.Sum256(contents)), err
}
