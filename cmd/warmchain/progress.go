package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/warmchain/warmchain"
	"github.com/warmchain/warmchain/internal/base/terminal"
)

const (
	barSteps       = 1000
	plainLineEvery = 10 * time.Second
)

// display shows a run's progress and notices: as bars on a terminal, and as plain lines elsewhere.
// It uses no colour.
type display struct {
	out      io.Writer
	terminal bool
	stage    *stageClock
	bars     *mpb.Progress
	bar      *mpb.Bar
	printed  time.Time
}

// stageClock estimates the time left in a stage from its pace in this process.
type stageClock struct {
	name  string
	began time.Time
	from  float64
}

func (c *stageClock) timeLeft(fraction float64) string {
	if fraction >= 1 || fraction <= c.from {
		return ""
	}
	left := time.Duration(float64(time.Since(c.began)) * (1 - fraction) / (fraction - c.from))
	return fmt.Sprintf("about %s left", left.Round(time.Second))
}

// attachDisplay makes execution report to standard error. Close it before printing anything else.
func attachDisplay(cmd *cobra.Command, execution *warmchain.Execution) *display {
	d := &display{out: notices(cmd)}
	d.terminal = terminal.Is(d.out) && os.Getenv("TERM") != "dumb"
	execution.Progress, execution.Notify = d.progress, d.notice
	return d
}

func (d *display) notice(notice warmchain.Notice) {
	d.close()
	prefix := ""
	if notice.Warning {
		prefix = "warning: "
	}
	fmt.Fprintln(d.out, prefix+terminal.Printable(notice.Text))
}

func (d *display) progress(p warmchain.Progress) {
	if d.stage == nil || d.stage.name != p.Stage {
		d.close()
		d.stage, d.printed = &stageClock{p.Stage, time.Now(), p.Fraction}, time.Now()
	}
	finished := p.Done == p.Tasks
	switch {
	case d.terminal:
		if d.bar == nil {
			d.startBar(p)
		}
		d.bar.SetCurrent(int64(barSteps * p.Fraction))
	case finished:
		fmt.Fprintf(d.out, "%s: %d of %d done\n", p.Stage, p.Done, p.Tasks)
	case time.Since(d.printed) >= plainLineEvery:
		fmt.Fprintf(d.out, "%s: %d of %d done, %.0f%%, %s\n", p.Stage, p.Done, p.Tasks, 100*p.Fraction, d.stage.timeLeft(p.Fraction))
		d.printed = time.Now()
	}
	if finished {
		d.close()
		d.stage = nil
	}
}

func (d *display) startBar(p warmchain.Progress) {
	clock := d.stage
	d.bars = mpb.New(mpb.WithOutput(d.out), mpb.WithWidth(40))
	d.bar = d.bars.AddBar(barSteps,
		mpb.PrependDecorators(decor.Name(fmt.Sprintf("%-10s %4d", p.Stage, p.Tasks))),
		mpb.AppendDecorators(decor.Percentage(decor.WC{W: 5}), decor.Any(func(s decor.Statistics) string {
			return "  " + clock.timeLeft(float64(s.Current)/barSteps)
		})),
	)
}

// close ends the present bar. A finished one stays on the screen.
func (d *display) close() {
	if d.bar != nil {
		d.bar.Abort(true)
		d.bars.Wait()
		d.bar = nil
	}
}
