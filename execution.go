package warmchain

// Execution says where work runs and who hears of it. It never changes a draw.
type Execution struct {
	// Threads defaults to the processors that this process may use. On Slurm it is for each task, and defaults to 1.
	Threads int
	// Executor is "local" or "slurm". By default a new run is local, and a resumed one goes on where it last ran.
	// On Slurm, cancelling the context cancels the jobs; if the process dies, they go on.
	Executor string
	Slurm    SlurmOptions
	// Progress and Notify are called one at a time, and should return quickly.
	Progress func(Progress)
	Notify   func(Notice)
}

// SlurmOptions are passed to sbatch. One that is empty is as the run last had it, or else the cluster's default.
type SlurmOptions struct {
	Partition, Account string
	// TimeLimit is for each task, as "2h" or in a form of sbatch's --time. Memory is too, as "2G".
	TimeLimit, Memory string
	// Program is the warmchain command that the jobs run, at a path that every node sees. By default it is looked for on the PATH.
	Program string
}

// Progress says how far one stage has come.
type Progress struct {
	// Stage is "search", "candidates", "selection", "sampling" or "model". Later releases may add more.
	Stage string `json:"stage"`
	Tasks int    `json:"tasks"`
	// Done counts the finished tasks. Fraction, from 0 to 1, includes the unfinished ones too.
	Done     int     `json:"done"`
	Fraction float64 `json:"fraction"`
}

// Notice is a line for the user: how a column was read, what was planned, or what may be wrong.
type Notice struct {
	Warning bool
	Text    string
}
