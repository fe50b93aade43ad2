package main

import (
	"strings"
	"testing"
	"time"

	"github.com/warmchain/warmchain/internal/model/modeltest"
)

func TestHistogramQuantiles(t *testing.T) {
	var h histogram
	for i := range 100 {
		h.add(time.Duration(i+1) * time.Millisecond)
	}
	for p, want := range map[float64]float64{0.5: 50, 0.99: 99} {
		if got := h.milliseconds(p); got < want || got > 1.011*want {
			t.Errorf("quantile %v is %v, want %v", p, got, want)
		}
	}
}

func TestBothPhasesRunWithNoError(t *testing.T) {
	var out strings.Builder
	err := measure(&out, modeltest.Save(t, modeltest.Regression()), 64, 200*time.Millisecond)
	if err != nil || !strings.Contains(out.String(), "\n| 1 |") || !strings.Contains(out.String(), "\n| 64 |") {
		t.Errorf("got %v:\n%s", err, &out)
	}
}
