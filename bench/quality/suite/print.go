package suite

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// PrintHeader starts a Markdown table.
func PrintHeader(columns ...string) {
	PrintRow(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

// PrintRow prints one row of it.
func PrintRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

// ChangeColumns head the cells of Change.
var ChangeColumns = []string{"Loss", "Tables where it is worse", "Best", "Worst"}

// Change sums up how the tables' losses differ from the usual ones: the geometric mean with its standard error, and the extremes.
func Change(tables []Table, losses, usual []float64) []string {
	changes := floats.SubTo(make([]float64, len(losses)), losses, usual)
	percent := func(change float64) float64 { return 100 * math.Expm1(change) }
	extreme := func(i int) string { return fmt.Sprintf("%+.1f%% %s", percent(changes[i]), tables[i].Name) }
	mean, sd := stat.MeanStdDev(changes, nil)
	worse := len(slices.DeleteFunc(slices.Clone(changes), func(change float64) bool { return change <= 0 }))
	return []string{
		fmt.Sprintf("%+.1f%% ± %.1f", percent(mean), 100*stat.StdErr(sd, float64(len(changes)))),
		fmt.Sprintf("%d of %d", worse, len(changes)), extreme(floats.MinIdx(changes)), extreme(floats.MaxIdx(changes)),
	}
}
