package effects

// A tree writes a path as its level, its rise from end to end, and the bend of each other knot about the line between two
// coarser ones (Lévy's construction). The prior makes these coefficients independent, with the variances that V gives them.
// That is exact for a random walk with a slope. The level and the rise take the places of the first and the last knot.
type tree struct {
	// nodes has the level, the rise, and then the inner knots, each after the two that it lies between.
	nodes []node
	// kind indexes shapes for each coefficient.
	kind   []int32
	shapes []parts
	// lateness is where each coefficient acts, from −1/2 to 1/2.
	lateness []float64
}

// The level and the rise have no shares.
type node struct {
	at, left, right       int32
	leftShare, rightShare float64
}

func (n *node) between(x []float64) float64 { return n.leftShare*x[n.left] + n.rightShare*x[n.right] }

const levelKind, riseKind, firstInner = 0, 1, 2

func newTree(knots int) *tree {
	ends := min(knots, firstInner)
	t := &tree{nodes: []node{{}, {at: int32(knots - 1)}}[:ends], kind: make([]int32, knots), shapes: []parts{{}, change(1)}[:ends]}
	t.kind[knots-1], t.lateness = int32(ends-1), make([]float64, knots)
	kinds := map[[2]float64]int32{}
	var halve func(left, right int32)
	halve = func(left, right int32) {
		if right-left < 2 {
			return
		}
		at := (left + right) / 2
		shape, width := [2]float64{float64(at - left), float64(right - at)}, float64(right-left)
		if kinds[shape] == 0 {
			kinds[shape], t.shapes = int32(len(t.shapes)), append(t.shapes, bend(shape[0]/float64(knots-1), shape[1]/float64(knots-1)))
		}
		t.kind[at], t.nodes = kinds[shape], append(t.nodes, node{at, left, right, shape[1] / width, shape[0] / width})
		t.lateness[at] = float64(at)/float64(knots-1) - 0.5
		halve(left, at)
		halve(at, right)
	}
	halve(0, int32(knots-1))
	return t
}

// toEnds turns the level and the rise into the first and the last value, and fromEnds turns them back.
func toEnds(x []float64) {
	last := len(x) - 1
	x[0], x[last] = x[0]-x[last]/2, x[0]+x[last]/2
}

func fromEnds(x []float64) {
	last := len(x) - 1
	x[0], x[last] = (x[0]+x[last])/2, x[last]-x[0]
}

// Evidence is a log likelihood of a coefficient c, given the two values that it lies between:
//
//	−information·c²/2 + (pull − byLeft·left − byRight·right)·c
type evidence struct{ information, pull, byLeft, byRight float64 }

func (e *evidence) given(n *node, x []float64) float64 {
	return e.pull - e.byLeft*x[n.left] - e.byRight*x[n.right]
}

// eliminate turns the information and the pull on each knot into the evidence on each coefficient, with the finer ones
// integrated out under their variances. On a tree that fills nothing in, so it takes linear time.
func (t *tree) eliminate(e []evidence, states []state) {
	var joint float64 // the information that the two sides of the last node share
	for step := len(t.nodes) - 1; step >= firstInner; step-- {
		n := &t.nodes[step]
		own, left, right := &e[n.at], &e[n.left], &e[n.right]
		h, v, toLeft, toRight := own.information, states[n.at].variance, own.byLeft, own.byRight
		own.byLeft, own.byRight = toLeft+h*n.leftShare, toRight+h*n.rightShare
		slack := 1 / (1 + h*v)
		ofLeft, ofRight := slack*(n.leftShare-v*toLeft), slack*(n.rightShare-v*toRight) // in the knot's posterior mean
		left.information += slack*n.leftShare*own.byLeft + ofLeft*toLeft
		right.information += slack*n.rightShare*own.byRight + ofRight*toRight
		left.pull += ofLeft * own.pull
		right.pull += ofRight * own.pull
		joint = slack*n.leftShare*own.byRight + ofRight*toLeft
		// The finer of the two sides is this node's parent.
		if step > firstInner && t.parentIsRight(step) {
			right.byLeft = joint
		} else if step > firstInner {
			left.byRight = joint
		}
	}
	if last := len(e) - 1; last > 0 {
		first, end := e[0], e[last]
		rise := evidence{information: max(first.information+end.information-2*joint, 0) / 4, pull: (end.pull - first.pull) / 2, byLeft: (end.information - first.information) / 2}
		v := states[last].variance
		share := rise.byLeft * v / (1 + rise.information*v)
		e[0], e[last] = evidence{information: max(first.information+end.information+2*joint-share*rise.byLeft, 0), pull: first.pull + end.pull - share*rise.pull}, rise
	}
}

// parentIsRight holds for a left half, which comes straight after its parent.
func (t *tree) parentIsRight(step int) bool { return t.nodes[step-1].at == t.nodes[step].right }
