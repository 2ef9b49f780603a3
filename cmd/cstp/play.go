package main

import (
	"github.com/cstp/cstp/cmd/cstp/internal/play"
	"github.com/cstp/cstp/net"
)

var playCommand = &command{
	name: "play", args: "[MODEL [DATA]]", summary: "explore a model and sparse recovery in your browser",
	details: `It serves a page to this computer alone, until Ctrl-C. Without MODEL it trains the
demo's model first. DATA gives the samples to pick from and the prior for inversion.
Without it, a model of 28x28 grey images gets the built-in digits, and any other random samples.`,
	examples: []string{"cstp play", "cstp play mnist.safetensors testdata/mnist -port 8080"},
	run:      runPlay,
}

func runPlay(c *call) error {
	port := c.flags.Int("port", 0, "`number` of the port to listen on; by default, any that is free")
	label := c.flags.String("label", "", "a table's label `column`, if not the one that training used")
	args, err := c.parse(0, 2)
	if err != nil {
		return err
	}
	if *port < 0 || *port > 65535 {
		return usagef("-port must be from 0 to 65535")
	}
	listener, err := play.Listen(*port) // first, so that a busy port costs no wait
	if err != nil {
		return err
	}
	defer listener.Close()
	s, source, err := c.openPlay(args, *label)
	if err != nil {
		return err
	}
	playground, err := play.New(c.ctx, s.model, s.fit, s.check, source)
	if err != nil {
		return err
	}
	c.progress.note("open this address in a browser, and press Ctrl-C here to stop:")
	c.printf("http://%s/\n", listener.Addr())
	if err := c.stdout.Flush(); err != nil {
		return err
	}
	return playground.Serve(c.ctx, listener)
}

// openPlay also returns a line for the page, on where the samples are from.
func (c *call) openPlay(args []string, label string) (s study, source string, err error) {
	switch len(args) {
	case 0:
		s.model, s.fit, s.check, err = trainDemo(c)
		return s, play.BuiltIn, err
	case 1:
		if s.model, err = net.Load(args[0]); err != nil {
			return s, "", err
		}
		if s.fit, s.check, source, err = play.StandIns(s.model); err == nil {
			c.progress.note("%s For samples of your own: cstp play MODEL DATA", source)
		}
		return s, source, err
	}
	s, err = c.openStudy(args[0], args[1], label)
	return s, "The samples are from " + args[1] + ".", err
}
