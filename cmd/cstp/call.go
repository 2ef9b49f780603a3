package main

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// A call is one run of a command. Results go to stdout, and all else to progress.
type call struct {
	ctx      context.Context
	command  *command
	words    []string
	flags    *flag.FlagSet
	common   []string // the flags that help lists first
	stdin    io.Reader
	stdout   *bufio.Writer // flushed if the command succeeds
	progress *progress
}

func newCall(ctx context.Context, cmd *command, words []string, stdin io.Reader, stdout, stderr io.Writer) *call {
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return &call{ctx: ctx, command: cmd, words: words, flags: flags, stdin: stdin, stdout: bufio.NewWriter(stdout), progress: newProgress(stderr)}
}

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// parse reads flags from anywhere among the words, and returns the arguments,
// which must number from least to most.
func (c *call) parse(least, most int) ([]string, error) {
	var args []string
	for words := c.words; len(words) > 0; {
		if err := c.flags.Parse(words); err != nil {
			return nil, usageError{err}
		}
		rest := c.flags.Args()
		if taken := len(words) - len(rest); len(rest) == 0 || taken > 0 && words[taken-1] == "--" {
			args = append(args, rest...)
			break
		}
		args, words = append(args, rest[0]), rest[1:]
	}
	if len(args) < least {
		return nil, usagef("it needs %s", c.command.args)
	}
	if len(args) > most {
		return nil, usagef("unexpected argument %q", args[most])
	}
	return args, nil
}

// given reports whether the user set a flag.
func (c *call) given(name string) (found bool) {
	c.flags.Visit(func(f *flag.Flag) { found = found || f.Name == name })
	return found
}

// listFlag defines a flag that takes numbers between commas.
func listFlag[N int | float64](c *call, list *[]N, name, usage string) {
	c.flags.Func(name, usage, func(text string) error {
		*list = nil
		for field := range strings.SplitSeq(text, ",") {
			v, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
			if err != nil || float64(N(v)) != v {
				return fmt.Errorf("%q is not a number of the right kind", field)
			}
			*list = append(*list, N(v))
		}
		return nil
	})
}

func (c *call) printf(format string, args ...any) { fmt.Fprintf(c.stdout, format, args...) }

func printJSON[V any](c *call, value V) error { return json.NewEncoder(c.stdout).Encode(value) }

// table prints rows whose cells are separated by tabs, in aligned columns.
func (c *call) table(rows []string) {
	w := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, row)
	}
	w.Flush()
}

func (c *call) printHelp() {
	defer c.stdout.Flush()
	cmd := c.command
	c.printf("cstp %s: %s\n\nUsage: %s\n", cmd.name, cmd.summary, strings.TrimSpace("cstp "+cmd.name+" "+cmd.args))
	if cmd.details != "" {
		c.printf("\n%s\n", cmd.details)
	}
	describe := func(f *flag.Flag) string {
		value, usage := flag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "0", "false"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		return fmt.Sprintf("  -%s %s\t%s", f.Name, value, usage)
	}
	var first, rest []string
	for _, name := range c.common {
		first = append(first, describe(c.flags.Lookup(name)))
	}
	c.flags.VisitAll(func(f *flag.Flag) {
		if !slices.Contains(c.common, f.Name) {
			rest = append(rest, describe(f))
		}
	})
	title := "Flags"
	for _, rows := range [][]string{first, rest} {
		if len(rows) > 0 {
			c.printf("\n%s:\n", title)
			c.table(rows)
			title = "More flags"
		}
	}
	c.printf("\nExamples:\n  %s\n", strings.Join(cmd.examples, "\n  "))
}
