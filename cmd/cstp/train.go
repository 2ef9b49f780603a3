package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/baseline"
)

var trainCommand = &command{
	name: "train", args: "DATA", summary: "train a network and save it",
	details: `DATA is a table, an array, a folder of images, IDX or CIFAR-10 files, or a name
that "cstp fetch" has fetched. Settings that you leave out follow from its size and shape.`,
	examples: []string{
		"cstp train testdata/mnist -o mnist.safetensors",
		"cstp train testdata/mnist -recipe paper -layers 2000,1000 -o paper.safetensors",
		"cstp train flowers.csv -label species -o flowers.safetensors",
	},
	run: train,
}

// trainResult is what train prints.
type trainResult struct {
	Model           string     `json:"model"`
	TestError       *float64   `json:"test_error"` // null without test data
	ValidationError *float64   `json:"validation_error,omitempty"`
	ValidationLoss  *float64   `json:"validation_loss,omitempty"`
	Seconds         float64    `json:"seconds"`
	Samples         int        `json:"samples"`
	Settings        net.Config `json:"settings"`
}

func train(c *call) error {
	start := time.Now()
	var config net.Config
	var split splitFlags
	finishSettings, reader := settingFlags(c, &config), readerFlags(c)
	split.define(c)
	path := c.flags.String("o", "", "model `file` to write (default model.safetensors, or the next free name)")
	resume := c.flags.Bool("resume", false, "go on with the run that was interrupted")
	asJSON := c.flags.Bool("json", false, "print the result as one JSON object")
	c.common = []string{"o", "layers", "passes", "recipe", "recovery", "density", "dictionary", "patches",
		"label", "test", "validate", "limit", "seed", "resume", "json"}
	args, err := c.parse(1, 1)
	if err != nil {
		return err
	}
	if err := cmp.Or(finishSettings(), split.check(c), checkRecipe(config, *resume)); err != nil {
		return err
	}
	target, err := newTarget(*path)
	if err != nil {
		return err
	}
	parts, err := split.open(c, args[0], *reader, config.Seed)
	if err != nil {
		return err
	}
	if !baseline.Has(config.Recipe) {
		if config.Checkpoint, config.Resume, err = target.checkpoint(c, *resume); err != nil {
			return err
		}
	}
	config.Validation, config.Progress = parts.validation, c.progress.training()
	model, err := trainByRecipe(c.ctx, parts.train, config)
	if errors.Is(err, context.Canceled) && exists(config.Checkpoint) {
		return fmt.Errorf("%w: to go on from %s, run the same command with -resume", errInterrupted, config.Checkpoint)
	}
	if err != nil {
		return err
	}
	c.progress.pass(model.History[len(model.History)-1])
	model.Holdout = parts.holdout
	result := trainResult{Samples: parts.train.Len(), Settings: model.Config}
	if result.Model, err = target.save(model); err != nil {
		return err
	}
	c.progress.note("saved %s", result.Model)

	var lines []string
	score := func(name string, set *data.Set) (percent, loss *float64) {
		if set == nil || err != nil {
			return nil, nil
		}
		var e *net.Evaluation
		if e, err = model.Evaluate(c.ctx, set); err != nil {
			return nil, nil
		}
		lines = append(lines, describeError(name, e))
		return &e.Error, &e.Loss
	}
	result.ValidationError, result.ValidationLoss = score("validation", parts.validation)
	result.TestError, _ = score("test", parts.test)
	result.Seconds = time.Since(start).Seconds()
	if err != nil {
		return err
	}
	if *asJSON {
		return printJSON(c, result)
	}
	c.table(append(lines, "model\t"+result.Model, fmt.Sprintf("time\t%.1f s", result.Seconds)))
	return nil
}

// checkRecipe checks the settings against what their recipe takes.
func checkRecipe(config net.Config, resume bool) error {
	switch {
	case baseline.Has(config.Recipe):
		config.Resume = resume
		return baseline.Check(config)
	case config.Recipe != net.RecipeIterated && config.Recipe != net.RecipePaper:
		return usagef("recipe must be one of %s, not %q", recipeNames, config.Recipe)
	}
	return config.Check()
}

func trainByRecipe(ctx context.Context, set *data.Set, config net.Config) (*net.Model, error) {
	if os.Getenv("GOGC") == "" {
		// A heap of matrices has no pointers, so collecting it often costs little.
		defer debug.SetGCPercent(debug.SetGCPercent(20))
	}
	if baseline.Has(config.Recipe) {
		return baseline.Train(ctx, set, config)
	}
	return net.Train(ctx, set, config)
}

func describeError(name string, e *net.Evaluation) string {
	return fmt.Sprintf("%s error\t%.2f%% (%d of %d)", name, e.Error, e.Errors, e.Samples)
}
