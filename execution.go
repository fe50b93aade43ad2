package warmchain

// Execution says where work runs and who hears of it. It never changes a draw.
type Execution struct {
	// Threads defaults to the processors that this process may use.
	Threads int
	// Progress and Notify are called one at a time, and should return quickly.
	Progress func(Progress)
	Notify   func(Notice)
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
