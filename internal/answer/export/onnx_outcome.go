package export

import (
	"slices"

	"github.com/warmchain/warmchain/internal/model/formula"
	"github.com/warmchain/warmchain/internal/model/kernel"
)

var onnxOps = map[kernel.Op]string{
	kernel.Add: "Add", kernel.Sub: "Sub", kernel.Mul: "Mul", kernel.Div: "Div", kernel.Max: "Max", kernel.Min: "Min",
	kernel.Sqrt: "Sqrt", kernel.Exp: "Exp", kernel.Log: "Log",
}

// outcome publishes the prediction.
func (g *ensembleGraph) outcome(features string) {
	n := g.model.Spec.Outputs()
	var inputs, offsets []string
	if g.plan != nil && g.plan.Ranges != nil {
		inputs, offsets = g.carryOn(features)
	} else {
		inputs = g.outputs(features)
	}
	inputs, offsets = g.steer(features, inputs, offsets)
	inputs = append(inputs, offsets...)
	in, blanks := formula.Inputs(0, len(inputs)+1), g.blanks(features)
	if classes := g.model.Mixture().Classes(); classes > 0 {
		if offsets != nil {
			moved, _ := g.plan.Moved(in[:n], in[n:])
			inputs = g.translate(inputs, moved...)
		}
		for i, logit := range inputs {
			inputs[i] = g.op("Unsqueeze", logit, g.integers([]int{2}, 1))
		}
		probabilities := g.average(g.opWith("Softmax", "axis", 2, g.opWith("Concat", "axis", 2, inputs...)), 1, 1)
		if blanks != "" {
			probabilities = g.op("Add", probabilities, g.column(blanks))
		}
		g.output("probabilities", probabilities, classes)
		return
	}
	moments := g.model.Family().Moments(in[:n], in[len(inputs)])
	if offsets != nil {
		moments = g.plan.Moments(in[:n], in[n:], in[len(inputs)])
	}
	if g.model.Schema.HasExposure() {
		inputs = append(inputs, g.input("exposure"))
	}
	if moments.Above != nil {
		g.survival(inputs, moments.Above, blanks)
	}
	each := g.translate(inputs, moments.Mean, moments.Variance)
	means, variances := each[0], g.op("Expand", each[1], g.op("Shape", each[0])) // a fixed noise is one number

	mean := g.average(means, 1)
	aleatoric := g.average(variances, 1)
	epistemic := g.average(g.square(g.op("Sub", means, mean)), 1)
	inUnits := func(x string) string {
		if blanks != "" {
			x = g.op("Add", x, blanks)
		}
		return g.op("Mul", x, g.scalar(moments.Unit))
	}
	g.output(moments.Prefix+"mean", g.op("Add", inUnits(mean), g.scalar(moments.Origin)))
	g.output(moments.Prefix+"sd", inUnits(g.op("Sqrt", g.op("Add", aleatoric, epistemic))))
	g.output(moments.Prefix+"sd_aleatoric", inUnits(g.op("Sqrt", aleatoric)))
	g.output(moments.Prefix+"sd_epistemic", inUnits(g.op("Sqrt", epistemic)))
}

// survival publishes each row's chance of outlasting the input above: one time, or one for each row.
func (g *ensembleGraph) survival(inputs []string, above func(formula.Expr) formula.Expr, blanks string) {
	time := g.optionalInput("above", g.model.Spec.FollowUp.Longest)
	if step := g.model.Spec.Resolution; step > 0 {
		time = g.op("Mul", g.op("Floor", g.op("Add", g.op("Div", time, g.scalar(step)), g.scalar(1e-9))), g.scalar(step))
	}
	chance := g.average(g.translate(append(slices.Clone(inputs), time), above(formula.Inputs(len(inputs), 1)[0]))[0], 1)
	if blanks != "" {
		chance = g.op("Add", chance, blanks)
	}
	g.output("p_above", chance)
}

// translate adds the nodes that work out some formulas.
func (g *ensembleGraph) translate(inputs []string, results ...formula.Expr) []string {
	return formula.Translate(results, inputs, g.scalar, func(op kernel.Op, a, b string) string {
		if op.Unary() {
			return g.op(onnxOps[op], a)
		}
		return g.op(onnxOps[op], a, b)
	})
}

// average is the weighted mean over draws. trailing gives a 1 for each other axis of x.
func (g *ensembleGraph) average(x string, trailing ...int) string {
	weights := g.model.Weights
	weighted := g.op("Mul", x, g.doubles(weights, append([]int{len(weights)}, trailing...)...))
	return g.opWith("ReduceSum", "keepdims", 0, weighted, g.integers([]int{0}, 1))
}
