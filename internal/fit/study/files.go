package study

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/warmchain/warmchain/internal/fit/rundir"
)

// writeFiles publishes the tables and figures, and returns the checksum of each.
func (s study) writeFiles(ctx context.Context, results *Results) (map[string]uint32, error) {
	if err := os.MkdirAll(s.Dir.Path(rundir.StudyName), 0o777); err != nil {
		return nil, err
	}
	checksums := map[string]uint32{}
	for _, file := range results.files() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		content, err := file.content()
		if err != nil {
			return nil, fmt.Errorf("making %s: %w", file.name, err)
		}
		checksums[file.name] = crc32.ChecksumIEEE(content)
		err = s.Dir.Publish(s.Dir.Path(rundir.StudyName, file.name), func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return checksums, nil
}

func (s study) filesMatch(checksums map[string]uint32) bool {
	for name, checksum := range checksums {
		content, err := os.ReadFile(s.Dir.Path(rundir.StudyName, name))
		if err != nil || crc32.ChecksumIEEE(content) != checksum {
			return false
		}
	}
	return true
}

type file struct {
	name    string
	content func() ([]byte, error)
}

func (r *Results) files() []file {
	files := []file{
		{"summary.json", func() ([]byte, error) {
			content, err := json.MarshalIndent(r.Summary, "", "  ")
			return append(content, '\n'), err
		}},
		csvFile("table.csv", "chains,multiplier,lppd_mean,lppd_sd,gain_mean,gain_sd", r.tableRows),
		csvFile("trials.csv", "chains,multiplier,trial,selected,lppd", r.trialRows),
		csvFile("anytime.csv", "chains,multiplier,seconds,lppd_mean,lppd_sd", r.anytimeRows),
		csvFile("runs.csv", "run,status,proxy_lppd,start_lppd,final_lppd,warm_start_seconds,warmup_seconds,sampling_seconds", r.runRows),
		csvFile("curves.csv", "run,phase,step,seconds,lppd", r.curveRows),
		csvFile("distances.csv", "run_a,phase_a,step_a,run_b,phase_b,step_b,w2", r.distanceRows),
	}
	for _, figure := range r.Figures() {
		svg := func() ([]byte, error) { return []byte(figure.SVG()), nil }
		files = append(files, file{figure.Name + ".svg", svg}, file{figure.Name + ".png", figure.PNG})
	}
	return files
}

type addRow func(values ...any)

func csvFile(name, header string, rows func(addRow)) file {
	return file{name, func() ([]byte, error) {
		records := [][]string{strings.Split(header, ",")}
		rows(func(values ...any) {
			record := make([]string, len(values))
			for i, value := range values {
				record[i] = fmt.Sprint(value)
			}
			records = append(records, record)
		})
		var content bytes.Buffer
		err := csv.NewWriter(&content).WriteAll(records)
		return content.Bytes(), err
	}}
}

func (r *Results) tableRows(add addRow) {
	for _, cell := range r.Table {
		add(cell.Chains, cell.Multiplier, cell.LPPDMean, cell.LPPDSD, cell.GainMean, cell.GainSD)
	}
}

func (r *Results) trialRows(add addRow) {
	for _, cell := range r.Trials {
		for trial, selected := range cell.Selected {
			add(cell.Chains, cell.Multiplier, trial, strings.Trim(fmt.Sprint(selected), "[]"), cell.LPPD[trial])
		}
	}
}

func (r *Results) anytimeRows(add addRow) {
	for _, cell := range r.Trials {
		for _, moment := range cell.Anytime {
			add(cell.Chains, cell.Multiplier, moment.Seconds, moment.LPPDMean, moment.LPPDSD)
		}
	}
}

func (r *Results) runRows(add addRow) {
	for i, run := range r.Each {
		add(i, run.Status, run.ProxyLPPD, run.StartLPPD, run.FinalLPPD, run.CPUSeconds.WarmStart, run.CPUSeconds.Warmup, run.CPUSeconds.Sampling)
	}
}

func (r *Results) curveRows(add addRow) {
	for i, run := range r.Each {
		for _, point := range run.Curve {
			add(i, point.Phase, point.Step, point.CPUSeconds, point.LPPD)
		}
	}
}

func (r *Results) distanceRows(add addRow) {
	for i, a := range r.Distances.States {
		for j := i + 1; j < len(r.Distances.States); j++ {
			b, distance := r.Distances.States[j], any("")
			if w2 := defined(r.Distances.at(i, j)); w2 != nil {
				distance = float32(*w2)
			}
			add(a.Run, a.Phase, a.Step, b.Run, b.Phase, b.Step, distance)
		}
	}
}
