package kernel

// A bundle is four rows of a tile that lie at one entry of a table, or between it and the next. Their derivatives
// are summed in registers, so the table is written a quarter as often. Assembly relies on the fields' order.
type bundle struct {
	offset int32    // of the entry
	column int32    // the offset of the table's shares
	rows   [4]uint8 // TileRows pads: its record is zero
}

// mostBundled is the most entries for which a tile's rows still fill their bundles.
const mostBundled = 48

// Bins holds the rows of one tile, sorted by their entries in the tables. A tile that is used many times repays the sorting.
type Bins struct{ bundles []bundle }

// Sort returns the Bins of the first rows rows of a tile, which serve any Pass of the same network and kernel.
func (p *Pass) Sort(tile []float32, rows int) *Bins {
	t := p.tables
	if t == nil {
		return nil
	}
	var all []bundle
	for i, e := range t.embeddings {
		if e.Entries > mostBundled {
			continue
		}
		var (
			members [mostBundled][TileRows]uint8
			counts  [mostBundled]int
			most    int
		)
		for row, position := range t.positions(tile, i)[:rows] {
			entry := int(position)
			members[entry][counts[entry]] = uint8(row)
			counts[entry]++
			most = max(most, counts[entry])
		}
		// The entries take turns, the even ones first, so that a sum need not wait for the one before it.
		for first := 0; first < most; first += 4 {
			for turn := range e.Entries {
				entry := 2 * turn
				if entry >= e.Entries {
					entry -= e.Entries - 1 + e.Entries%2
				}
				if count := counts[entry]; first < count {
					b := bundle{int32(t.starts[i] + entry*t.width), int32(i * TileRows), [4]uint8{TileRows, TileRows, TileRows, TileRows}}
					copy(b.rows[:], members[entry][first:count])
					all = append(all, b)
				}
			}
		}
	}
	return &Bins{append([]bundle(nil), all...)}
}
