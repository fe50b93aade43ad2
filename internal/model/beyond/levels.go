package beyond

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/warmchain/warmchain/internal/base/random"
	"github.com/warmchain/warmchain/internal/data/dataset"
	"github.com/warmchain/warmchain/internal/data/scaling"
	"github.com/warmchain/warmchain/internal/model/mlp"
)

// A Category gives each new level a code of standard normal values, which its name and the draw decide.
type Category struct {
	dataset.Category
	// inputs has its position in the embedding, or else an input for each level.
	inputs    []int
	embedding *mlp.Embedding
	// Rank is the length of a code.
	Rank int
}

func (p *Plan) newCategory(of dataset.Category, ofFeature map[int][]int) (c Category, ok bool) {
	c.Category = of
	own := ofFeature[of.First]
	if at := slices.IndexFunc(own, func(i int) bool { return p.inputs[i].Levels > 0 }); at >= 0 {
		embeddings := p.spec.Embeddings()
		c.embedding = &embeddings[len(embeddings)-(p.spec.Inputs-p.spec.Effects.Keys()-own[at])]
		c.inputs, c.Rank = own[at:at+1], c.embedding.Rank
		// Where nearly every row has a level of its own, the one entry of the rare levels has learned what a new one does.
		return c, of.Rare != 1
	}
	for level := range of.Levels {
		if own := ofFeature[of.First+level]; own != nil {
			c.inputs = append(c.inputs, own[0])
		}
	}
	c.Rank = len(c.inputs)
	return c, c.Rank == of.Levels && c.Rank > 1
}

// name is 0 unless a row has a new level.
func (p *Plan) name(c *Category, row []float32) int {
	value := row[c.inputs[0]]
	if c.embedding != nil {
		return int((float64(value) - math.Floor(float64(value))) / scaling.NamePlace)
	}
	return int(min(max(math.Round(-p.inputs[c.inputs[0]].Inverse(value)/dataset.NameStep), 0), dataset.LevelNames))
}

// Deck deals one value of a category's codes.
func (p *Plan) Deck(c *Category, value int) random.Deck {
	return p.strata.Deck(random.Key(0, "level", c.inputs[0], value))
}

// Loadings says what a new level adds to the first layer's units, beyond what its inputs do: the first row of the
// result as it is, and then each of the other Rank times a value of its code. It reuses the memory of out.
func (p *Plan) Loadings(out []float32, c *Category, weights []float32) []float32 {
	first := p.spec.Layers()[0]
	units := first.Out
	out = slices.Grow(out[:0], (1+c.Rank)*units)[:(1+c.Rank)*units]
	clear(out)
	if c.embedding != nil {
		c.fromCodes(out, weights)
		return out
	}
	// The levels' own weights are a sample, and a new member has its covariance times 1 + 1/n.
	n := float32(c.Rank)
	gain := float32(math.Sqrt(float64((1 + 1/n) / (n - 1))))
	for unit := range units {
		var mean float32
		for level, i := range c.inputs {
			out[(1+level)*units+unit] = weights[first.Weights+unit*first.In+i] / float32(p.inputs[i].Scale)
			mean += out[(1+level)*units+unit] / n
		}
		for level := range c.inputs {
			out[(1+level)*units+unit] = gain * (out[(1+level)*units+unit] - mean)
		}
		if c.Rare == 0 { // or else it starts from what the rare levels share
			out[unit] = mean
		}
	}
	return out
}

// priorLevels is the weight of the codes' standard normal prior beside the known levels' codes, which alone would be too few to show their spread.
const priorLevels = 2

// fromCodes is Loadings for an embedding. A normal fitted to the known levels' codes replaces the code of the entry that stood in for the new one.
func (c *Category) fromCodes(out, weights []float32) {
	e, standIn := c.embedding, min(c.Rare, 1)*(c.Levels+1)
	code := func(entry int) []float32 { return weights[e.Codes+entry*e.Rank:][:e.Rank] }
	known, mean, scatter := float64(e.Entries-1-min(c.Rare, 1)), make([]float64, e.Rank), make([]float64, e.Rank*e.Rank)
	for entry := 1; entry < e.Entries; entry++ {
		for i := 0; i < e.Rank && entry != standIn; i++ {
			mean[i] += float64(code(entry)[i]) / (known + priorLevels)
			for j, value := range code(entry) {
				scatter[i*e.Rank+j] += float64(code(entry)[i]) * float64(value)
			}
		}
	}
	for i := range mean {
		floats.AddScaled(scatter[i*e.Rank:][:e.Rank], -(known+priorLevels)*mean[i], mean)
		scatter[i*e.Rank+i] += priorLevels
	}
	root, _ := lapack64.Potrf(blas64.Symmetric{N: e.Rank, Stride: e.Rank, Data: scatter, Uplo: blas.Upper}) // the prior makes it positive definite
	// As in a t distribution, few levels leave the mean and the spread themselves in doubt.
	widening := math.Sqrt((1 + 1/(known+priorLevels)) / max(known+priorLevels-2, 1))
	units, gain := len(out)/(1+e.Rank), 1/math.Sqrt(float64(e.Rank))
	for at, loading := range weights[e.Loadings:e.End] {
		j, unit, loading := at/units, at%units, gain*float64(loading)
		out[unit] += float32(loading * (mean[j] - float64(code(standIn)[j])))
		for i := range j + 1 {
			out[(1+i)*units+unit] += float32(loading * root.Data[i*e.Rank+j] * widening)
		}
	}
}
