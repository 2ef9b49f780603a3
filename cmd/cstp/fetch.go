package main

import (
	"errors"
	"strings"

	"github.com/cstp/cstp/cmd/cstp/internal/fetch"
)

var fetchCommand = &command{
	name: "fetch", args: "NAME", summary: "download a public data set",
	details: "NAME is one of " + strings.Join(fetch.Names(), ", ") + `. The files go to your cache
folder and are checked against known sums. Other commands then take NAME as DATA.`,
	examples: []string{"cstp fetch cifar-10", "cstp train cifar-10 -o cifar.safetensors"},
	run:      download,
}

func download(c *call) error {
	args, err := c.parse(1, 1)
	if err != nil {
		return err
	}
	dir, err := fetch.Get(c.ctx, args[0], func(p fetch.Progress) {
		if p.Retry != nil {
			c.progress.note("%v; trying again", p.Retry)
		}
		c.progress.update(p.File, int(p.Done), int(p.Total))
	})
	if errors.Is(err, fetch.ErrUnknown) {
		return usageError{err}
	}
	if err == nil {
		c.printf("%s\n", dir)
	}
	return err
}
