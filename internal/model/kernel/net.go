package kernel

// Activation is the function of the hidden units.
type Activation int

// The activations.
const (
	ReLU Activation = iota
	Tanh
	SiLU
	CubicSiLU
)

// Layer locates one dense layer in the flat vector of parameters.
type Layer struct {
	In, Out int
	// Weights is the offset of the Out × In matrix, stored row by row.
	Weights int
	// Biases is the offset of the Out biases, which follow the matrix.
	Biases int
}

// End returns the offset just past the layer's parameters.
func (l Layer) End() int { return l.Biases + l.Out }

// Net describes a network to the kernel.
type Net struct {
	// Inputs counts a tile's input columns. The first layer multiplies the first of them, and the
	// last are positions in the Embeddings, one for each.
	Inputs     int
	Layers     []Layer
	Activation Activation
	// Embeddings has the curves first. Their parameters follow those of the Layers.
	Embeddings []Embedding
}

// Dim returns the number of parameters.
func (n Net) Dim() int {
	if last := len(n.Embeddings) - 1; last >= 0 {
		return n.Embeddings[last].End
	}
	return n.Layers[len(n.Layers)-1].End()
}

// dropMask draws dropout masks from one multiplicative congruential generator for each row of a
// tile. Only the high bits, which are the good ones, decide. Assembly relies on the field order.
type dropMask struct {
	state     [TileRows]int32 // odd
	threshold int32           // a unit is kept when the state exceeds this
	scale     float32         // 1/(1 − rate)
}

// dropMultiplier is 5 modulo 8, which gives every odd state the longest period, 2³⁰.
const dropMultiplier = 0x2c9277b5
