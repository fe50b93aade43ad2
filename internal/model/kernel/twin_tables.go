package kernel

var twinTables = tableRoutines{
	expand: expandTwin, contract: contractTwin, locate: locateTwin, lookup: lookupTwin,
	scatter: scatterTwin, scatterBundles: scatterBundlesTwin, transpose: transposeTwin, addTransposed: addTransposedTwin,
	bend: bendTwin, addProduct: addProductTwin,
}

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

// locateTwin splits each position into the offset of the entry at or below it, in a table that begins at start,
// and the share of the next entry.
func locateTwin(offsets []int32, shares, positions []float32, start, width, rows int) {
	for r, position := range positions[:rows] {
		offsets[r], shares[r] = int32(start+int(position)*width), position-float32(int(position))
	}
}

// lookupTwin sets each row's record to the sum of its entries. offsets and shares have a column for each table:
// first the curves, which mix two entries, and then the levels. Assembly does not check that an offset lies in the table.
func lookupTwin(records, table []float32, offsets []int32, shares []float32, curves, levels, width, rows int) {
	clear(records[:rows*width])
	for t := range curves + levels {
		for r, above := range column(shares, t)[:rows] {
			record, entry := records[r*width:][:width], table[offsets[t*TileRows+r]:]
			if t < curves {
				addScaled(record, 1-above, entry)
				addScaled(record, above, entry[width:])
			} else {
				addScaled(record, 1, entry)
			}
		}
	}
}

// scatterTwin is the chain rule through lookup. It adds to table.
func scatterTwin(table, records []float32, offsets []int32, shares []float32, curves, levels, width, rows int) {
	for t := range curves + levels {
		for r, above := range column(shares, t)[:rows] {
			record, entry := records[r*width:], table[offsets[t*TileRows+r]:]
			if t < curves {
				addScaled(entry[:width], 1-above, record)
				addScaled(entry[width:][:width], above, record)
			} else {
				addScaled(entry[:width], 1, record)
			}
		}
	}
}

// transposeTwin sets out to the transpose of in, which has some lines of one length.
func transposeTwin(out, in []float32, outStride, inStride, lines, length int) {
	for i := range length {
		across := out[i*outStride:][:lines]
		for line := range across {
			across[line] = in[line*inStride+i]
		}
	}
}

// addTransposedTwin adds it to out.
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

// scatterBundlesTwin is scatter for rows that are sorted into one or more bundles. It adds to the next entry even at a share of zero.
func scatterBundlesTwin(table, records, shares []float32, bundles []bundle, width int) {
	for _, b := range bundles {
		entry, next := table[b.offset:][:width], table[int(b.offset)+width:][:width]
		record := func(r int) ([]float32, float32) {
			return records[int(b.rows[r])*width:][:width], shares[int(b.column)+int(b.rows[r])]
		}
		w, sw := record(0)
		x, sx := record(1)
		y, sy := record(2)
		z, sz := record(3)
		for i := range entry {
			above := sw*w[i] + sx*x[i] + sy*y[i] + sz*z[i]
			entry[i] += w[i] + x[i] + y[i] + z[i] - above
			next[i] += above
		}
	}
}

// bendTwin interpolates rank tables of knots, each bendStride long, into as many columns of codes. It sets the shares as locate does.
func bendTwin(codes, shares, positions, knots []float32, rank, rows int) {
	for c := range rank {
		own, out := knots[c*bendStride:], column(codes, c)
		for r, position := range positions[:rows] {
			entry := int(position)
			shares[r] = position - float32(entry)
			out[r] = own[entry] + shares[r]*(own[entry+1]-own[entry])
		}
	}
}

// addProductTwin adds Wᵀ·in to out, where the weights are depth × units.
func addProductTwin(out, in, weights []float32, units, depth, rows int) {
	var sums [Lanes]float32
	for u := range units {
		for r := 0; r < rows; r += Lanes {
			combine(&sums, in[r:], weights[u:], units, depth, 0)
			addScaled(out[u*TileRows+r:][:Lanes], 1, sums[:])
		}
	}
}
