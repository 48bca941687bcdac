package main

import (
	"context"
	"errors"
	"flag"
	"os"

	"steward/cmd/lab/internal/eval"
	"steward/cmd/lab/internal/site"
)

// evaluate puts the questions to the environment's model, and prints the score.
func evaluate(ctx context.Context, binary string, args []string) error {
	flags := flag.NewFlagSet("lab eval STEWARD", flag.ContinueOnError)
	temperature := flags.String("temperature", "0", "the model's temperature; empty for one that refuses any")
	tuning := flags.Bool("tuning", false, "ask the questions that are set aside for tuning")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return errors.New(usage)
	}
	questions := eval.Questions
	if *tuning {
		questions = eval.TuningQuestions
	}
	dir, err := os.MkdirTemp("", "steward-eval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	model, stopModel, err := openModel(ctx, dir, os.Stderr)
	if err != nil {
		return err
	}
	defer stopModel()
	model.Temperature = *temperature
	score, err := eval.Run(ctx, site.Site{Binary: binary, Dir: dir}, *model, questions, os.Stdout)
	if err != nil {
		return err
	}
	return score.Report(os.Stdout)
}
