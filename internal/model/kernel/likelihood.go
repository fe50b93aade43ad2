package kernel

// These routines speed up the commonest likelihoods. twin_likelihood.go states what each does.
// Rows is a positive multiple of Lanes.

// ScaleShape holds the constants of a location and scale. Assembly relies on the field order.
type ScaleShape struct {
	MinLogSigma, MaxLogSigma float32
	InverseDF                float32 // 1/ν
	Power                    float32 // (ν+1)/2
}

// Gaussian scores a mean and a log scale.
func Gaussian(logp, outputs, targets []float32, rows int, shape *ScaleShape) {
	active.gaussian(logp[:rows], outputs[:2*TileRows], targets[:2*TileRows], rows, shape)
}

// Student scores a location and a log scale.
func Student(logp, outputs, targets []float32, rows int, shape *ScaleShape) {
	active.student(logp[:rows], outputs[:2*TileRows], targets[:2*TileRows], rows, shape)
}

// LogSoftmax turns each row's logits into log probabilities.
func LogSoftmax(outputs []float32, classes, rows int) {
	active.logSoftmax(outputs[:classes*TileRows], classes, rows)
}

// Categorical scores log probabilities.
func Categorical(logp, outputs, targets []float32, classes, rows int) {
	active.categorical(logp[:rows], outputs[:classes*TileRows], targets[:2*TileRows], classes, rows)
}
