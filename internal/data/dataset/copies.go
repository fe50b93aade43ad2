package dataset

import (
	"maps"
	"math"
	"math/bits"
	"slices"
)

// This file finds the rows that repeat others more often than chance would have them, as after a join that went wrong.

const (
	// Among fewestMultiples different rows, chance makes every count even once in a million times. Fewer are never copies.
	fewestMultiples = 20
	// A row is unusual if independent columns would give the table fewer than unusualBelow others with its inputs.
	unusualBelow = 0.05
	// Unusual rows are copies if they repeat beyondChance times as often as that, and differ in outcome that much less
	// often than two rows do, and the log of the chance that their outcomes agree is below −leastSurprise.
	beyondChance, leastSurprise = 20, 5
	// Copies up to this share of the rows narrow the doubt about the model, and not the noise, by at most about a tenth.
	sporadicShare = 0.2
	// Values are counted in so many buckets. Sharing one makes a value look commoner, which spares its rows.
	valueBuckets = 1 << 16
)

// Copies counts the rows that were left out as copies of others.
func (f *Frame) Copies() int { return f.copies }

// dropCopies keeps one of each set of copies, which can then neither count twice nor lie on both sides of a split.
func (f *Frame) dropCopies() {
	b := f.data
	inputs := b.comparedColumns()
	hashes := make([]uint64, len(b.rows))
	for _, s := range inputs {
		b.addToHashes(hashes, s)
	}
	sameInputs := firstOfEach(hashes)
	if sameInputs == nil {
		return
	}
	b.addToHashes(hashes, b.target)
	same := firstOfEach(hashes)
	if same == nil || len(slices.DeleteFunc(sizesOf(same), func(size int32) bool { return size == 0 })) < fewestMultiples {
		return
	}
	copied := b.unusualRepeats(inputs, sameInputs, same)
	markMultiples(copied, same)
	first := slices.Index(copied, true)
	if first < 0 {
		return
	}
	line, original, kept := b.line(b.rows[first]), b.line(b.rows[same[first]]), b.rows[:0]
	if f.areSporadic(copied) {
		f.originals = map[int32]int32{}
		for i, row := range b.rows {
			if copied[i] {
				f.originals[row] = b.rows[same[i]]
			}
		}
		b.note("kept %s of %d that chance cannot explain (line %d repeats line %d), each on the same side of every split as its original",
			count(len(f.originals), "repeated row"), len(copied), line, original)
		return
	}
	for i, row := range b.rows {
		if !copied[i] {
			kept = append(kept, row)
		}
	}
	f.copies, b.rows = len(b.rows)-len(kept), kept
	b.note("left out %s of %d as copies that chance cannot explain (line %d repeats line %d): to make a row count more than once, give it a --weight",
		count(f.copies, "row"), len(copied), line, original)
}

// areSporadic holds for copies that are few in the table, and in each class. No join or oversampling made those: the source
// repeats itself, and will in new rows too, which are then best predicted by a model that has seen it do so.
func (f *Frame) areSporadic(copied []bool) bool {
	excess := map[float64]float64{}
	for i, row := range f.data.rows {
		class := 0.0
		if f.task == Classification {
			class = f.data.target.at(row)
		}
		excess[class] += indicator(copied[i]) - sporadicShare
	}
	return slices.Max(slices.Collect(maps.Values(excess))) < 0
}

// comparedColumns are all that were read but the target and the ids, which copies are often given anew.
func (b *body) comparedColumns() []*store {
	return slices.DeleteFunc(slices.Clone(b.columns), func(s *store) bool {
		if s == nil || s == b.target || s.kind == kindCategory && !s.unlimited && len(s.labels) == b.lines.len {
			return true
		}
		if s.kind != kindNumber || !s.mayDrop {
			return false
		}
		sure, _ := b.identity(s, b.rows)
		return sure
	})
}

// mixIn is the finaliser of SplitMix64, on a hash and one more value.
func mixIn(hash uint64, value float64) uint64 {
	if math.IsNaN(value) {
		value = math.NaN()
	}
	hash = (hash ^ math.Float64bits(value+0)) + 0x9e3779b97f4a7c15 // −0 + 0 is 0
	hash = (hash ^ hash>>30) * 0xbf58476d1ce4e5b9
	hash = (hash ^ hash>>27) * 0x94d049bb133111eb
	return hash ^ hash>>31
}

func (b *body) addToHashes(hashes []uint64, s *store) {
	for i, row := range b.rows {
		hashes[i] = mixIn(hashes[i], s.at(row))
	}
}

// firstOfEach gives the place of the first hash that equals each, or nil if all differ. A map would take five times the room.
func firstOfEach(hashes []uint64) (first []int32) {
	slots := make([]int32, len(hashes)*3/2+1) // a place plus 1
	for i, hash := range hashes {
		at, _ := bits.Mul64(hash, uint64(len(slots)))
		for slots[at] != 0 && hashes[slots[at]-1] != hash {
			at = (at + 1) % uint64(len(slots))
		}
		if slots[at] == 0 {
			slots[at] = int32(i + 1)
			continue
		}
		if first == nil {
			first = make([]int32, len(hashes))
			for place := range first {
				first[place] = int32(place)
			}
		}
		first[i] = slots[at] - 1
	}
	return first
}

// sizesOf counts each set at the place of its first member.
func sizesOf(first []int32) []int32 {
	sizes := make([]int32, len(first))
	for _, at := range first {
		sizes[at]++
	}
	return sizes
}

// eachShare visits the share of the rows that have each row's value, counting the rows with its inputs as one.
func (b *body) eachShare(s *store, sameInputs, sizes []int32, visit func(i int, share float64)) {
	buckets := uint64(min(valueBuckets, 16*len(b.rows)))
	counts := make([]int32, buckets)
	for _, row := range b.rows {
		counts[mixIn(0, s.at(row))%buckets]++
	}
	for i, row := range b.rows {
		others := max(counts[mixIn(0, s.at(row))%buckets]-sizes[sameInputs[i]], 0)
		visit(i, float64(others+1)/float64(len(b.rows)))
	}
}

// unusualRepeats marks the repeats of unusual rows, if those are copies. Columns that depend on each other repeat
// unusual inputs too, but then the outcomes differ as those of any rows do, which is what tells the two apart.
func (b *body) unusualRepeats(inputs []*store, sameInputs, same []int32) []bool {
	sizes, copied, mixed := sizesOf(sameInputs), make([]bool, len(same)), make([]bool, len(same))
	twins := slices.Repeat([]float32{float32(len(same))}, len(same))
	for _, s := range inputs {
		b.eachShare(s, sameInputs, sizes, func(i int, share float64) { twins[i] *= float32(share) })
	}
	for i, first := range sameInputs {
		mixed[first] = mixed[first] || same[i] != first
	}
	var repeats, chanceRepeats, differing, chanceDiffering, surprise float64
	b.eachShare(b.target, sameInputs, sizes, func(i int, share float64) {
		if twins[i] >= unusualBelow {
			return
		}
		copied[i] = int(same[i]) != i && !mixed[sameInputs[i]]
		repeats, chanceRepeats = repeats+indicator(copied[i]), chanceRepeats+float64(twins[i])/2
		if sizes[i] > 1 {
			logAgreeing := float64(sizes[i]-1) * math.Log(share)
			chanceDiffering, differing = chanceDiffering-math.Expm1(logAgreeing), differing+indicator(mixed[i])
			surprise -= logAgreeing * indicator(!mixed[i])
		}
	})
	if repeats < beyondChance*chanceRepeats || beyondChance*differing > chanceDiffering || surprise < leastSurprise {
		clear(copied)
	}
	return copied
}

// markMultiples finds a table that was repeated whole, which shows even where chance repeats its rows too.
func markMultiples(copied []bool, same []int32) {
	sizes, times := sizesOf(same), int32(0)
	for _, size := range sizes {
		for size > 0 {
			times, size = size, times%size
		}
	}
	if times < 2 {
		return
	}
	clear(sizes)
	for i, first := range same {
		copied[i] = copied[i] || sizes[first]%times != 0
		sizes[first]++
	}
}
