package harness

import (
	"context"
	"maps"

	"steward/store/record"
)

// Feature is something that the harness can be given to do. Every field is optional.
type Feature struct {
	Tools    []Offer
	Commands []Command
	Sources  map[record.Kind]Source
	// Configure runs at the start and after Reconfigure, to bring the feature's timers in line with its settings.
	Configure func(*Tx) error
	// Status returns one line for an admin's !status, or nothing.
	Status func(*Tx) (string, error)
}

// Source makes the inputs of one kind.
type Source struct {
	// Fire is called when a timer of this kind is due, and may be slow. What it returns is committed together with
	// the timer's clearing, unless the timer has been set or cleared since. After an error it is called again later.
	Fire func(context.Context, record.Timer) (func(*Tx) error, error)
}

// registry is all features as one.
type registry struct {
	all      []Feature
	tools    []Offer
	commands []Command
	sources  map[record.Kind]Source
}

func newRegistry(features []Feature) registry {
	r := registry{all: features, sources: map[record.Kind]Source{}}
	for _, f := range features {
		r.tools = append(r.tools, f.Tools...)
		r.commands = append(r.commands, f.Commands...)
		maps.Copy(r.sources, f.Sources)
	}
	return r
}

func (r registry) configure(tx *Tx) error {
	for _, f := range r.all {
		if f.Configure != nil {
			if err := f.Configure(tx); err != nil {
				return err
			}
		}
	}
	return nil
}
