package executor

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/warmchain/warmchain/internal/base/atomicfile"
)

// scope says whose the run's jobs are, and where. It is kept beside the job script, so that another
// login, or a colleague, finds them. An empty value is left to Slurm: every user, and the local cluster.
type scope struct {
	// User is a number, since a static binary cannot look up a name in a site's directory.
	User     string `json:"user"`
	Clusters string `json:"clusters"`
}

// newScope reads sbatch's variables in its own order of precedence.
func newScope() scope {
	return scope{strconv.Itoa(os.Getuid()), cmp.Or(os.Getenv("SLURM_CLUSTERS"), os.Getenv("SBATCH_CLUSTERS"))}
}

// flags are for squeue and scancel. Given one user, squeue asks the controller for only that user's jobs.
func (s scope) flags() (flags []string) {
	if s.User != "" {
		flags = append(flags, "--user="+s.User)
	}
	if s.Clusters != "" {
		flags = append(flags, "--clusters="+s.Clusters)
	}
	return flags
}

func (q Queue) scopePath() string { return filepath.Join(q.Folder, "queue.json") }

// scope takes jobs that have no record to be anyone's, on the clusters that this login would submit to.
func (q Queue) scope() scope {
	found := scope{Clusters: newScope().Clusters}
	if text, err := os.ReadFile(q.scopePath()); err == nil {
		_ = json.Unmarshal(text, &found)
	}
	return found
}

func (q Queue) setScope(s scope) error {
	text, _ := json.Marshal(s) // any string can be encoded
	return writeFile(q.scopePath(), text)
}

func writeFile(path string, content []byte) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
