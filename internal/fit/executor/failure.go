package executor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/warmchain/warmchain/internal/base/fault"
)

// failure explains a stage that gets nowhere, in the words of one of its tasks.
func (s *Slurm) failure(stage string, broken []Job) error {
	if len(broken) == 0 {
		text := fmt.Sprintf("the Slurm jobs of the %s stage ended twice and saved nothing", stage)
		if path := s.newestLog(stage); path != "" {
			return quoteLog(text, ", and Slurm no longer says why", path)
		}
		return fmt.Errorf("%s: check that every node sees %s", text, s.Folder)
	}
	job := broken[0]
	text := fmt.Sprintf("job %s, of the %s stage, ended as %s, and a second try saved no more", job.ID, job.Stage, job.State)
	advice := map[string]fault.Phrase{"TIMEOUT": ": raise {time-limit}", "OUT_OF_MEMORY": ": raise {memory}"}[job.State]
	return quoteLog(text, advice, s.logPrefix(job.Stage)+job.ID+".log")
}

func (s *Slurm) newestLog(stage string) (path string) {
	folder, prefix := filepath.Split(s.logPrefix(stage))
	entries, _ := os.ReadDir(folder)
	var newest time.Time
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), prefix) && info.ModTime().After(newest) {
			path, newest = folder+entry.Name(), info.ModTime()
		}
	}
	return path
}

func quoteLog(text string, advice fault.Phrase, path string) error {
	log, err := os.ReadFile(path)
	if err != nil {
		return fault.Errorf("%s%s. It left no log, so check that every node sees the run folder: %w", text, advice, err)
	}
	const mostQuoted = 1500
	return fault.Errorf("%s%s. The log %s ends:\n%s", text, advice, path, strings.TrimSpace(string(log[max(len(log)-mostQuoted, 0):])))
}
