package warmchain

import (
	"github.com/warmchain/warmchain/internal/predictive"
	"github.com/warmchain/warmchain/internal/table"
)

// ReadOptions override the guesses about how a table is written. The zero value guesses everything.
type ReadOptions = table.Options

// Scores are the scores of a model on labelled rows.
type Scores = predictive.Scores
