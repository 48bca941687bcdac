package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"steward/harness"
	"steward/store"
)

// The parts of what people type.
const (
	durationPattern = `(?:\d[\d.]*\s*(?:` + unitPattern + `|[smhdw])\s*)*\d[\d.]*\s*(?:` + unitPattern + `|[smhdw])|(?:an?\s+)?` + unitPattern
	clockPattern    = `\d+(?::\d+)*(?:\s*[ap]m)?`
	weekdayPattern  = `(?:mon|tues|wednes|thurs|fri|satur|sun|week)day`
	quotePattern    = "\"'`“”„‘’«»"
)

// grammar reads commands. Each expression matches the start of a text, and ends where a word does.
type grammar struct {
	remind, duration, at, daily, cron, moreTiming *regexp.Regexp
}

// phrases is compiled at its first use, since it takes memory that most runs never need.
var phrases = sync.OnceValue(func() grammar {
	start := func(pattern string) *regexp.Regexp {
		anySpace := strings.NewReplacer(" ", `[\s\pZ]+`, `\s`, `[\s\pZ]`) // phones and editors put in spaces that do not break
		return regexp.MustCompile(anySpace.Replace(`(?i)^(?:` + pattern + `)[:,]?(?: |$)`))
	}
	return grammar{
		remind:   start(`remind me to|remind me|reminder|remind|text:`),
		duration: start(`(` + durationPattern + `)`),
		at:       start(`(?:at |on )?((?:(?:` + datePattern + `) (?:at )?)?` + clockPattern + `|\d{4}-\S*[\dz])`),
		daily:    start(`every (day|` + weekdayPattern + `) (?:at )?(` + clockPattern + `)`),
		cron:     start(`cron (?:[` + quotePattern + `]([^` + quotePattern + `]+)[` + quotePattern + `]|(@\S+|(?:\S+ ){4}\S+))`),
		moreTiming: start(`at \d\S*|(?:every|and) (?:` + durationPattern + `)|(?:on |every )?(?:` + datePattern + `|` +
			weekdayPattern + `s?)|UTC|[*?]`),
	}
})

// take removes a match from the start of text, and returns its groups, or nil if there is none.
func take(pattern *regexp.Regexp, text *string) []string {
	match := pattern.FindStringSubmatch(*text)
	if match == nil {
		return nil
	}
	*text = (*text)[len(match[0]):]
	return match[1:]
}

// parseRequest reads the arguments of !schedule: when, then what, with a word for a reminder before either.
func parseRequest(text string) (r request, err error) {
	g := phrases()
	r.kind = store.PromptSchedule
	remind := take(g.remind, &text) != nil
	if r.timing, err = g.takeTiming(&text); err != nil {
		return r, err
	}
	if more := g.moreTiming.FindString(text); more != "" { // taken as text, it would have the run come at the wrong time
		return r, fmt.Errorf("%s reads as a second time. Give only one, or begin the text with another word", harness.Quote(more))
	}
	if remind || take(g.remind, &text) != nil {
		r.kind = store.Reminder
	}
	if remind {
		text = strings.TrimPrefix(text, "to ")
	}
	r.text = text
	return r, nil
}

func (g grammar) takeTiming(text *string) (timing, error) {
	if m := take(g.daily, text); m != nil {
		return daily(strings.ToLower(m[0]), m[1])
	}
	if m := take(g.cron, text); m != nil {
		return timing{Cron: strings.ReplaceAll(m[0]+m[1], "–", "-")}, nil // a phone makes a dash of the hyphen in a range
	}
	if m := take(g.at, text); m != nil {
		return timing{At: m[0]}, nil
	}
	word, rest := harness.Cut(*text)
	m := take(g.duration, &rest)
	switch *text = rest; {
	case m != nil && word == "in":
		return timing{In: m[0]}, nil
	case m != nil && word == "every":
		return timing{Every: m[0]}, nil
	}
	return timing{}, errors.New("I cannot tell when it should run")
}

// daily writes "every day at 09:00" and the like as cron, so that it follows the local clock.
func daily(days, at string) (timing, error) {
	clock, err := parseClock(at)
	weekdays := days[:3]
	switch days {
	case "day":
		weekdays = "*"
	case "weekday":
		weekdays = "1-5"
	}
	return timing{Cron: fmt.Sprintf("%d %d * * %s", int(clock.Minutes())%60, int(clock.Hours()), weekdays)}, err
}
