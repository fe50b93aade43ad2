package kernel

var twinTables = tableRoutines{expandTwin, contractTwin, lookupTwin, scatterTwin, addTransposedTwin}

// expandTwin sets table = codes·loadings, which are entries × rank and rank × width.
func expandTwin(table, codes, loadings []float32, entries, rank, width int) {
	clear(table[:entries*width])
	for e := range entries {
		for r := range rank {
			addScaled(table[e*width:][:width], codes[e*rank+r], loadings[r*width:])
		}
	}
}

// contractTwin is the chain rule through expand. It adds to byCodes, and sets byLoadings.
func contractTwin(byCodes, byLoadings, byTable, codes, loadings []float32, entries, rank, width int) {
	clear(byLoadings[:rank*width])
	for e := range entries {
		slopes := byTable[e*width:][:width]
		for r := range rank {
			byCodes[e*rank+r] += float32(dotTwin(slopes, loadings[r*width:]))
			addScaled(byLoadings[r*width:][:width], codes[e*rank+r], slopes)
		}
	}
}

// lookupTwin sets each row's record to the sum of its entries. positions has a column for each table,
// which begins at starts[t]. The first tables are curves, which mix the entries on either side of a position.
// Assembly does not check that a position lies in its table.
func lookupTwin(records, table, positions []float32, starts []int32, curves, width, rows int) {
	clear(records[:rows*width])
	for t, start := range starts {
		for r, position := range column(positions, t)[:rows] {
			record, entry := records[r*width:][:width], table[int(start)+int(position)*width:]
			above := shareAbove(position, t < curves)
			addScaled(record, 1-above, entry)
			if t < curves {
				addScaled(record, above, entry[width:])
			}
		}
	}
}

// scatterTwin is the chain rule through lookup. It adds to table.
func scatterTwin(table, records, positions []float32, starts []int32, curves, width, rows int) {
	for t, start := range starts {
		for r, position := range column(positions, t)[:rows] {
			record, entry := records[r*width:], table[int(start)+int(position)*width:]
			above := shareAbove(position, t < curves)
			addScaled(entry[:width], 1-above, record)
			if t < curves {
				addScaled(entry[width:][:width], above, record)
			}
		}
	}
}

func shareAbove(position float32, curve bool) float32 {
	if !curve {
		return 0
	}
	return position - float32(int(position))
}

// addTransposedTwin adds to out the transpose of in, which has some lines of one length.
func addTransposedTwin(out, in []float32, outStride, inStride, lines, length int) {
	for line := range lines {
		for i, value := range in[line*inStride:][:length] {
			out[i*outStride+line] += value
		}
	}
}

// addScaled works on a multiple of four values.
func addScaled(sum []float32, factor float32, values []float32) {
	for i := 0; i < len(sum); i += 4 {
		s, v := (*[4]float32)(sum[i:]), (*[4]float32)(values[i:])
		s[0], s[1], s[2], s[3] = s[0]+factor*v[0], s[1]+factor*v[1], s[2]+factor*v[2], s[3]+factor*v[3]
	}
}
