package schedule

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"steward/store"
)

// read says what the arguments of !schedule come to, at 10:00 on a Friday in Berlin.
func read(t *testing.T, typed string) string {
	now := time.Date(2027, 2, 26, 10, 0, 0, 0, zoneNamed(t, "Europe/Berlin"))
	var s store.Schedule
	r, err := parseRequest(typed)
	if err == nil {
		err = r.apply(&s, now)
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s, %s, %s: %s", r.kind, rule(s), s.Due.In(now.Location()).Format("01-02 15:04"), r.text)
}

func TestWhatPeopleType(t *testing.T) {
	for want, forms := range map[string][]string{
		"schedule, once, 02-26 11:30: 5 squats": {"in 90m 5 squats", "In 1h30m: 5 squats", "in 1 hour 30 minutes, 5 squats", "in 1.5 hrs\n5 squats"},
		"schedule, once, 02-26 11:00: make tea": {"in an hour make tea", "in 60\u00a0min make tea", "in 1H make tea", "at 11:00 make tea", "at 11 AM make tea"},
		"schedule, once, 02-27 09:00: go":       {"at 09:00 go", "at 9:00 go", "at 9am go", "tomorrow at 09:00 go", "at tomorrow 9:00 go", "9:00 go"},
		"schedule, once, 02-27 10:00: go":       {"at 10:00 go", "in 1d go"},
		"schedule, once, 02-26 21:30: amble":    {"at 21:30 amble", "today at 9:30pm amble", "at 21:30: amble"},
		"schedule, once, 03-01 09:00: go": {
			"at 2027-03-01 09:00 go", "on 2027-03-01 at 9am go", "at 2027-03-01T09:00 go", "at 2027-03-01T08:00:00Z go", "at 2027-03-01T03:00:00-05:00 go",
		},
		"schedule, once, 03-28 03:00: go":            {"at 2027-03-28 02:30 go"},
		"schedule, every 1h, 02-26 11:00: a\n\n  b":  {"every 1h a\n\n  b", "every hour a\n\n  b"},
		"schedule, once, 02-26 10:10: text Bob":      {"in 10m text Bob"},
		"schedule, once, 02-26 10:10: reminders off": {"in 10m reminders off"},
		"schedule, by cron `0 9 * * 1-5`, 03-01 09:00: say \"hi\"": {
			`cron "0 9 * * 1-5" say "hi"`, `cron “0 9 * * 1-5” say "hi"`, `cron „0 9 * * 1-5“ say "hi"`, `cron '0  9 * * 1-5' say "hi"`,
			"cron `0 9 * * 1-5` say \"hi\"", `cron 0 9 * * 1-5 say "hi"`, `every weekday at 9am say "hi"`,
		},
		"schedule, by cron `@daily`, 02-27 00:00: go":        {"cron @daily go", `cron "@daily" go`},
		"schedule, by cron `30 17 * * mon`, 03-01 17:30: go": {"every Monday at 17:30 go"},
		"reminder, once, 02-26 10:10: stretch": {
			"in 10m remind stretch", "in 10m remind me to stretch", "in 10m text: stretch", "Remind me in 10 minutes to stretch", "reminder: in 10m stretch",
		},
	} {
		for _, typed := range forms {
			assert.Equal(t, want, read(t, typed), typed)
		}
	}
}

func TestWhatIsRefused(t *testing.T) {
	for typed, want := range map[string]string{
		"stretch":                           "cannot tell when",
		"in 10 stretch":                     "cannot tell when",
		"in 2 months go":                    "cannot tell when",
		"in 0m go":                          "is not a duration",
		"in 99999999999999999999h go":       "is not a duration",
		"in 4000d go":                       "more than 10 years",
		"at 9 go":                           "is not a time",
		"at 25:00 go":                       "is not a time",
		"at 2027-03-01 go":                  "is not a time",
		"at 2027-02-30 09:00 go":            "there is no date `2027-02-30`",
		"today at 09:00 go":                 "has passed; it is now 2027-02-26 10:00 CET",
		"at 0001-01-01 00:00 go":            "has passed",
		"at 11:00 tomorrow go":              "`tomorrow` reads as a second time",
		"at 11:00 every day go":             "second time",
		"at 11:00 on Monday go":             "second time",
		"at 11:00 UTC go":                   "second time",
		"in 2 days at 09:00 go":             "second time",
		"in 1 hour and 5 minutes go":        "second time",
		"cron 0 0 9 * * * go":               "second time",
		"cron 0 9 * * go on":                "cron expression is wrong",
		`cron "61 * * * *" go`:              "cron expression is wrong",
		`cron " " go`:                       "cron expression is wrong",
		`cron "0 0 31 4 *" go`:              "never occurs",
		`cron "0 0 30W 2 *" go`:             "never matches",
		`cron "@every 1s" go`:               "use `every`",
		`cron "TZ=Asia/Tokyo 0 9 * * *" go`: "cannot name a timezone",
	} {
		assert.Contains(t, read(t, typed), want, typed)
	}
}
