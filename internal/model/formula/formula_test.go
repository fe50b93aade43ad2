package formula

import (
	"math"
	"testing"

	"github.com/warmchain/warmchain/internal/model/kernel"
)

type function struct {
	formula func(x Expr) Expr
	want    func(x float64) float64
	at      []float64
}

var functions = map[string]function{
	"arithmetic": {
		func(x Expr) Expr { return x.Square().Plus(1).Sqrt().Sub(x.Exp().Div(x.Times(3))).Mul(x.Log().Neg()) },
		func(x float64) float64 { return (math.Sqrt(x*x+1) - math.Exp(x)/(3*x)) * -math.Log(x) },
		[]float64{0.1, 1, 5},
	},
	"clamp": {func(x Expr) Expr { return x.Clamp(-1, 2) }, func(x float64) float64 { return min(max(x, -1), 2) }, []float64{-9, 0.5, 3}},
	"bound": {
		func(x Expr) Expr { return x.Bound(-1, 2, 0.5) },
		func(x float64) float64 {
			held := min(max(x, -1), 2)
			return held + 0.5*math.Sin(math.Atan((x-held)/0.5))
		},
		[]float64{-1e6, -1.2, 0.5, 2, 3},
	},
	"log1p": {func(x Expr) Expr { return x.Log1p().Div(x) }, func(x float64) float64 { return math.Log1p(x) / x }, []float64{-0.9, 0.01, 1e6}},
	"expm1": {Expr.Expm1, math.Expm1, []float64{0.5, 3}},
	"log-sum-exp": {
		func(x Expr) Expr { return LogSumExp(x, Constant(0), x.Times(2)) },
		func(x float64) float64 { return math.Log(math.Exp(x) + 1 + math.Exp(2*x)) },
		[]float64{-200, 0, 1, 200},
	},
	"stirling": {
		Expr.StirlingError,
		func(x float64) float64 {
			logGamma, _ := math.Lgamma(x)
			return logGamma - (x-0.5)*math.Log(x) + x - math.Log(2*math.Pi)/2
		},
		[]float64{0.01, 0.4, 1, 7, 1e3, 1e5},
	},
}

func run[T float32 | float64](m *Machine[T], x float64) (value, slope float64) {
	m.Fill(0, x)
	m.Run(3)
	return float64(m.Result(0)[2]), float64(m.Result(1)[2])
}

func TestFunctionsMatchTheLibraryAndFiniteDifferences(t *testing.T) {
	for _, set := range kernel.Names() {
		restore := kernel.Use(set)
		for name, f := range functions {
			inputs := Inputs(0, 1)
			y := f.formula(inputs[0])
			program := Compile(1, y, Gradient(y, Constant(2), inputs)[0])
			for _, x := range f.at {
				h := 1e-5 * max(math.Abs(x), 0.01)
				want, wantSlope := f.want(x), (f.want(x+h)-f.want(x-h))/h
				check := func(value, slope float64) {
					if !(math.Abs(value-want) < 3e-6*(1+math.Abs(want)) && math.Abs(slope-wantSlope) < 1e-4*(1+math.Abs(wantSlope))) {
						t.Errorf("%s, %s at %g: got %g with slope %g, want %g and %g", set, name, x, value, slope, want, wantSlope)
					}
				}
				check(run(program.Fast(3), x))
				check(run(program.Exact(3), x))
			}
		}
		restore()
	}
}

func TestAProgramRepeatsNoWorkAndReusesItsColumns(t *testing.T) {
	x := Inputs(0, 1)[0]
	y := x
	for range 100 {
		y = y.Plus(1).Mul(y.Plus(1)).Times(1)
	}
	if p := Compile(1, y); len(p.steps) != 200 || p.columns != 3 {
		t.Errorf("%d steps on %d columns", len(p.steps), p.columns)
	}
}
