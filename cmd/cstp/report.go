package main

import (
	"path/filepath"

	"github.com/cstp/cstp/cmd/cstp/internal/report"
)

var reportCommand = &command{
	name: "report", args: "MODEL DATA -o FILE.html", summary: "write a web page that examines a model layer by layer",
	details: `The page is one file that needs no network: the training curves, what each layer
holds and can rebuild, the mistakes, and accuracy under noise. It scores the same
samples as "cstp eval".`,
	examples: []string{"cstp report mnist.safetensors testdata/mnist -o report.html"},
	run:      writeReport,
}

func writeReport(c *call) error {
	path, args, label, err := c.parseStudy(".html")
	if err != nil {
		return err
	}
	s, err := c.openStudy(args[0], args[1], label)
	if err != nil {
		return err
	}
	page, err := report.HTML(c.ctx, report.Subject{
		ModelName: filepath.Base(args[0]), DataName: filepath.Base(args[1]),
		Model: s.model, Unseen: s.unseen, Fit: s.fit, Check: s.check,
		Progress: func(done, total int) { c.progress.update("measuring", done, total) },
	})
	if err != nil {
		return err
	}
	return c.save(path, page)
}
