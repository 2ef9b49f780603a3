package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/cstp/cstp/net"
)

// progress shows how far a task is: as a bar that is redrawn on a terminal, and
// as a line now and then in a log.
type progress struct {
	w        io.Writer
	terminal bool
	width    int // of the bar now on the screen
	shown    time.Time
	passLine string // the last one printed

	task    string
	started time.Time
	base    int // what was done by then
}

func newProgress(w io.Writer) *progress {
	p := &progress{w: w, shown: time.Now()}
	if file, ok := w.(*os.File); ok {
		info, err := file.Stat()
		p.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return p
}

// note prints a line that stays.
func (p *progress) note(format string, args ...any) {
	p.clear()
	fmt.Fprintf(p.w, format+"\n", args...)
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprintf(p.w, "\r%*s\r", p.width, "")
		p.width = 0
	}
}

// update tells that done of a task's total is done.
func (p *progress) update(task string, done, total int) {
	const barWidth = 24
	now, pause := time.Now(), 10*time.Second
	if p.terminal {
		pause = 100 * time.Millisecond
	}
	if task != p.task || done < p.base {
		p.task, p.started, p.base = task, now, done
	}
	if now.Sub(p.shown) < pause || done >= total {
		return
	}
	p.shown = now
	share := float64(done) / float64(total)
	status := fmt.Sprintf("%.0f%%", 100*share)
	if done > p.base {
		left := time.Duration(float64(now.Sub(p.started)) * float64(total-done) / float64(done-p.base))
		status += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	if !p.terminal {
		p.note("%s: %s", task, status)
		return
	}
	line := fmt.Sprintf("%s [%-*s] %s", task, barWidth, strings.Repeat("=", int(share*barWidth)), status)
	fmt.Fprintf(p.w, "\r%-*s", p.width, line)
	p.width = max(p.width, len(line))
}

// training returns the callback for net.Config.Progress.
func (p *progress) training() func(net.Progress) {
	var lastPass time.Time
	return func(e net.Progress) {
		switch {
		case e.Pass != nil && time.Since(lastPass) > time.Second/2: // a small set takes hundreds of passes a second
			lastPass = time.Now()
			p.pass(*e.Pass)
		case e.Pass != nil:
		default:
			p.update(describePhase(e), e.Done, e.Total)
		}
	}
}

func describePhase(e net.Progress) string {
	if e.Layer > 0 {
		return fmt.Sprintf("%s, layer %d", e.Phase, e.Layer)
	}
	return e.Phase
}

// pass prints a pass's line, once.
func (p *progress) pass(pass net.Pass) {
	if line := describePass(pass); line != p.passLine {
		p.passLine = line
		p.note("%s", line)
	}
}

func describePass(pass net.Pass) string {
	line := fmt.Sprintf("pass %d: loss %.3f, error %.2f%%", pass.Number, pass.Loss, pass.Error)
	if pass.Validation != nil {
		line += fmt.Sprintf(", validation %.2f%%", *pass.Validation)
	}
	if len(pass.Layers) == 0 {
		return line
	}
	losses, residuals := "; local loss", "; recovery residual"
	for _, l := range pass.Layers {
		losses += fmt.Sprintf(" %.2f", l.Loss)
		residuals += fmt.Sprintf(" %.2f", l.Residual)
	}
	return line + losses + residuals
}
