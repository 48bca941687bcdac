package wire

import (
	"errors"
	"strings"
)

// Rules are demands that some servers make and others would refuse. A model can be served under any name and
// address, so they are learned from its refusals.
type Rules uint32

// The rules.
const (
	// StrictHistory is Mistral's: the assistant speaks between a tool and the user, and ids are nine letters and digits.
	StrictHistory Rules = 1 << iota
	// AlwaysReasoning is DeepSeek's and Kimi's: another model's messages need a reasoning_content too.
	AlwaysReasoning
	// AlwaysSigned is Gemini's: another model's calls need a thought signature too.
	AlwaysSigned
	// NoStreamOptions is for servers that refuse every field that they do not know.
	NoStreamOptions
)

// demands are the phrases by which refusals ask for a rule, in lower case.
var demands = map[string]Rules{
	"after role 'tool'":                  StrictHistory,
	"roles must alternate":               StrictHistory,
	"with a length of 9":                 StrictHistory,
	"alphanumeric strings with length 9": StrictHistory,
	"must be passed back":                AlwaysReasoning,
	"reasoning_content is missing":       AlwaysReasoning,
	"thought_signature":                  AlwaysSigned,
	"stream_options":                     NoStreamOptions,
}

// Has reports whether r includes rule.
func (r Rules) Has(rule Rules) bool { return r&rule != 0 }

// complaint is what a provider said, for the log, and the rules that all of it asks for.
type complaint struct {
	message string
	rules   Rules
}

func (c complaint) Error() string { return c.message }

func rulesIn(said string) (rules Rules) {
	for phrase, rule := range demands {
		if strings.Contains(said, phrase) {
			rules |= rule
		}
	}
	return rules
}

// Demanded returns the rules that an error seems to ask for.
func Demanded(err error) Rules {
	c, _ := errors.AsType[complaint](err)
	return c.rules
}
