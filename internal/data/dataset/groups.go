package dataset

// Group numbers the group of a row from 1. It is 0 without groups, as in a test table of its own.
func (p *Part) Group(row int) int {
	if p.group == nil {
		return 0
	}
	return int(p.group.at(p.rows[row])) + 1
}
