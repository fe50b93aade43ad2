package warmchain

import (
	"github.com/warmchain/warmchain/internal/executor"
	"github.com/warmchain/warmchain/internal/pipeline"
)

// stagesOf lists all the work of a run or a study.
func stagesOf(run *pipeline.Run) []executor.Stage { return run.Stages() }
