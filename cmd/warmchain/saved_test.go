package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

func TestCountsBesideTimestampsFit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := "when,y\n"
	for range 300 {
		when := time.Date(2025, 3, 1, random.IntN(24*10), 0, 0, 0, time.UTC)
		text += fmt.Sprintf("%s,%.0f\n", when.Format(time.DateTime), 20-10*math.Cos(math.Pi*float64(when.Hour())/12))
	}
	if rmse := fitBriefly(t, textFile(t, "counts.csv", text)).Test.RMSE; rmse > 1.5 {
		t.Errorf("RMSE %.2f", rmse)
	}
}

func TestATableWithRowNamesFitsAsTheCleanOne(t *testing.T) {
	run := fitBriefly(t, waveTable(t, `"x","z","y"`, func(p point) string { return fmt.Sprintf(`"%d",%s`, p.row+1, cleanLine(p)) }))
	wantPhrases(t, run.notices, "row names")
	if want := fitBriefly(t, cleanTable(t)).Test.RMSE; run.Test.RMSE != want || want > 1.5 {
		t.Errorf("RMSE %v, and %v without the row names", run.Test.RMSE, want)
	}
}

var effectSites = []string{"hill", "port", "lake", "town"}

// siteRow gives x and y for the nth row of a site. The means at x = 5 are 15, 25, 35 and 45.
func siteRow(site, n int) (x, y float64) {
	x = float64(n) / 4
	return x, 10*float64(site+1) + x + 0.3*math.Sin(float64(7*n+site))
}

func wantSiteEffects(t *testing.T, table string) {
	t.Helper()
	rows := textFile(t, "new.csv", "site,x\n"+strings.Join(effectSites, ",5\n")+",5\n")
	means := finiteNumbers(t, fitBriefly(t, table).predicted(t, rows)["mean"])
	for i, want := range []float64{15, 25, 35, 45} {
		if math.Abs(means[i]-want) > 2 {
			t.Errorf("%s: mean %.1f, want %g", effectSites[i], means[i], want)
		}
	}
}

func TestMergedCellsLabelAllTheirRows(t *testing.T) {
	book := excelize.NewFile()
	check(t, book.SetSheetRow("Sheet1", "A1", &[]any{"site", "x", "y"}))
	for site, name := range effectSites {
		top := 2 + 40*site
		for n := range 40 {
			x, y := siteRow(site, n)
			check(t, book.SetSheetRow("Sheet1", fmt.Sprint("B", top+n), &[]any{x, y}))
		}
		check(t, book.SetCellValue("Sheet1", fmt.Sprint("A", top), name))
		check(t, book.MergeCell("Sheet1", fmt.Sprint("A", top), fmt.Sprint("A", top+39)))
	}
	path := filepath.Join(t.TempDir(), "merged.xlsx")
	check(t, book.SaveAs(path))
	wantSiteEffects(t, path)
}

func TestAFolderOfPartsFitsWithItsPartitionColumn(t *testing.T) {
	folder := t.TempDir()
	for site, name := range effectSites {
		rows := make([]struct{ X, Y float64 }, 40)
		for n := range rows {
			rows[n].X, rows[n].Y = siteRow(site, n)
		}
		check(t, os.Mkdir(filepath.Join(folder, "site="+name), 0o700))
		check(t, parquet.WriteFile(filepath.Join(folder, "site="+name, "part-0.parquet"), rows))
	}
	wantSiteEffects(t, folder)
}

func TestAGarbledNameLeadsToTheEncodingFlag(t *testing.T) {
	table := waveTable(t, "x,z,\x89\xbf\x8a\x69", cleanLine) // Shift-JIS
	refuse(t, []string{"fit", table, "--target", "価格", "--out", t.TempDir()}, "--encoding")
}
