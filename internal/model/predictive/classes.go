package predictive

import "math"

func logProbability(head float32) float64 { return clamp(float64(head), -math.MaxFloat32, 0) }

// classify averages the draws' probabilities. Mutual information is the entropy of the average
// less the average entropy (Houlsby et al. 2011).
func (s *Summarizer) classify(heads []float32, y float64, out *Summary) {
	weights := s.mixture.Weights
	draws := len(weights)
	out.Probabilities = out.Probabilities[:0]
	var total, meanEntropy float64
	for class := range s.mixture.Classes {
		var sum float64
		for draw, head := range heads[class*draws:][:draws] {
			logP := logProbability(head)
			p := weights[draw] * math.Exp(logP)
			sum += p
			meanEntropy -= p * logP
		}
		// The floor leaves a uniform answer, and no NaN, if every network overflowed.
		sum = max(sum, 0x1p-1022)
		out.Probabilities = append(out.Probabilities, sum)
		total += sum
	}
	out.Label, out.Entropy = 0, 0
	for class := range out.Probabilities {
		p := out.Probabilities[class] / total // float32 heads sum to 1 only roughly
		out.Probabilities[class] = p
		out.Entropy -= p * math.Log(p)
		if p > out.Probabilities[out.Label] {
			out.Label = class
		}
	}
	out.MutualInformation = clamp(out.Entropy-meanEntropy, 0, out.Entropy)
	if y >= 0 && y < float64(s.mixture.Classes) {
		out.LogDensity = math.Log(out.Probabilities[int(y)])
		if out.LogDensity < -600 { // near the floor
			out.LogDensity = logMean(heads[int(y)*draws:][:draws], weights)
		}
	}
}

// logMean is log Σ weight·exp(head), for heads whose exponentials underflow.
func logMean(heads []float32, weights []float64) float64 {
	largest := math.Inf(-1)
	for draw, head := range heads {
		if weights[draw] > 0 {
			largest = max(largest, logProbability(head))
		}
	}
	var sum float64
	for draw, head := range heads {
		if weights[draw] > 0 {
			sum += weights[draw] * math.Exp(logProbability(head)-largest)
		}
	}
	return largest + math.Log(sum)
}
