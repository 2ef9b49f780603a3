// Cstp trains and runs Cascaded Compressed Sensing networks.
// Run "cstp help" for its commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/cstp/cstp/net"
)

// A command is one verb of the program.
type command struct {
	name     string
	args     string // as the usage line shows them
	summary  string
	details  string
	examples []string
	run      func(*call) error
}

// commands is in the order that help lists them.
var commands = []*command{
	demoCommand,
	trainCommand,
	evalCommand,
	predictCommand,
	infoCommand,
	exportCommand,
	invertCommand,
	reportCommand,
	playCommand,
	fetchCommand,
	reproduceCommand,
	boundsCommand,
	benchCommand,
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()                              // a second Ctrl-C kills at once
		time.Sleep(1800 * time.Millisecond) // and a blocked read cannot outlast the first
		fmt.Fprintln(os.Stderr, "\ncstp:", errInterrupted)
		os.Exit(1)
	})
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run returns the exit status: 0, 1 if the command failed, or 2 if it was misused.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		printOverview(stderr)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 {
			printOverview(stdout)
			return 0
		}
		args = []string{args[1], "-h"}
	}
	i := slices.IndexFunc(commands, func(c *command) bool { return c.name == args[0] })
	if i < 0 {
		fmt.Fprintf(stderr, "cstp: there is no command %q\nRun \"cstp help\" for the list.\n", args[0])
		return 2
	}
	c := newCall(ctx, commands[i], args[1:], stdin, stdout, stderr)
	err := c.command.run(c)
	c.progress.clear()
	switch {
	case errors.Is(err, flag.ErrHelp):
		c.printHelp()
		return 0
	case errors.As(err, new(usageError)), errors.Is(err, net.ErrSetting):
		fmt.Fprintf(stderr, "cstp %s: %v\nRun \"cstp help %[1]s\" for its usage.\n", c.command.name, err)
		return 2
	case err == context.Canceled:
		err = errInterrupted
	case err == nil:
		if err = c.stdout.Flush(); err == nil {
			return 0
		}
	}
	fmt.Fprintf(stderr, "cstp %s: %v\n", c.command.name, err)
	return 1
}

var errInterrupted = errors.New("interrupted")

func printOverview(w io.Writer) {
	fmt.Fprint(w, "cstp trains and runs Cascaded Compressed Sensing networks.\n\nCommands:\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-10s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, `
Examples:
  cstp demo
  cstp train testdata/mnist -o mnist.safetensors
  cstp eval mnist.safetensors testdata/mnist

Run "cstp help COMMAND" for a command's flags.
`)
}
