package warmchain

import (
	"context"
	"runtime"

	"github.com/warmchain/warmchain/internal/pipeline"
)

// Open loads a model file, or the model of a run folder. A run that has not finished gives the
// best model that it has so far, which [Model.Describe] marks as partial.
func Open(path string) (*Model, error) {
	loaded, err := pipeline.LoadModel(context.Background(), path, runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, err
	}
	return newModel(loaded), nil
}
