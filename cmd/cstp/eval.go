package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/cstp/cstp/net"
)

var evalCommand = &command{
	name: "eval", args: "MODEL DATA", summary: "score a model on labelled data",
	details: `It uses the test part of DATA if there is one. On the file that the model was
trained from, it uses only the rows that were held out.`,
	examples: []string{"cstp eval mnist.safetensors testdata/mnist"},
	run:      eval,
}

type evalResult struct {
	TestError float64       `json:"test_error"`
	Errors    int           `json:"errors"`
	Samples   int           `json:"samples"`
	Loss      float64       `json:"loss"`
	Seconds   float64       `json:"seconds"`
	Classes   []classResult `json:"classes"`
	Confusion [][]int       `json:"confusion"`
}

// classResult has null for a rate that no sample decides.
type classResult struct {
	Name      string   `json:"name"`
	Samples   int      `json:"samples"`
	Recall    *float64 `json:"recall"`
	Precision *float64 `json:"precision"`
}

func eval(c *call) error {
	start := time.Now()
	label := c.flags.String("label", "", "a table's label `column`, if not the one that training used")
	asJSON := c.flags.Bool("json", false, "print the result as one JSON object")
	args, err := c.parse(2, 2)
	if err != nil {
		return err
	}
	model, err := net.Load(args[0])
	if err != nil {
		return err
	}
	set, err := c.openUnseen(args[1], *label, model)
	if err != nil {
		return err
	}
	e, err := model.Evaluate(c.ctx, set)
	if err != nil {
		return fmt.Errorf("%s: %w", args[1], err)
	}
	if unknown := len(e.Classes) - len(model.Schema.Classes); unknown > 0 {
		c.progress.note("the model has never seen %d of the classes, such as %q: their samples count as errors", unknown, e.Classes[len(e.Classes)-1])
	}
	classes := classResults(e)
	if *asJSON {
		return printJSON(c, evalResult{e.Error, e.Errors, e.Samples, e.Loss, time.Since(start).Seconds(), classes, e.Confusion})
	}
	c.table([]string{describeError("test", e), fmt.Sprintf("loss\t%.4f", e.Loss)})
	printClasses(c, classes)
	printConfusion(c, e)
	return nil
}

func classResults(e *net.Evaluation) []classResult {
	percent := func(part, whole int) *float64 {
		if whole == 0 {
			return nil
		}
		p := 100 * float64(part) / float64(whole)
		return &p
	}
	actual, predicted, right := make([]int, len(e.Classes)), make([]int, len(e.Classes)), make([]int, len(e.Classes))
	for i, row := range e.Confusion {
		for j, count := range row {
			actual[i] += count
			predicted[j] += count
		}
		if i < len(row) {
			right[i] = row[i]
		}
	}
	results := make([]classResult, len(e.Classes))
	for i, name := range e.Classes {
		results[i] = classResult{name, actual[i], percent(right[i], actual[i]), percent(right[i], predicted[i])}
	}
	return results
}

func printClasses(c *call, classes []classResult) {
	show := func(percent *float64) string {
		if percent == nil {
			return "-"
		}
		return fmt.Sprintf("%.2f%%", *percent)
	}
	rows := []string{"", "class\tsamples\trecall\tprecision"}
	for _, r := range classes {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%s\t%s", printable(r.Name), r.Samples, show(r.Recall), show(r.Precision)))
	}
	c.table(rows)
}

func printConfusion(c *call, e *net.Evaluation) {
	const widest = 30
	if len(e.Classes) > widest {
		c.printf("\nWith more than %d classes, only -json prints the confusion matrix.\n", widest)
		return
	}
	rows := []string{"", `true \ predicted`}
	for i, counts := range e.Confusion {
		cells := []string{printable(e.Classes[i])}
		if i < len(counts) {
			rows[1] += "\t" + cells[0]
		}
		for _, count := range counts {
			cells = append(cells, strconv.Itoa(count))
		}
		rows = append(rows, strings.Join(cells, "\t"))
	}
	c.table(rows)
}

// printable quotes a name that holds control characters, which a terminal would obey.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
