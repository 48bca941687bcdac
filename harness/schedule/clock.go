package schedule

import (
	"errors"
	"fmt"
	"time"

	cron "github.com/netresearch/go-cron"

	"steward/harness"
)

const day = 24 * time.Hour

// A wall time is what a clock shows, written as UTC so that it knows no clock changes. Calendars are stepped through in
// wall time, and only the result is placed in the zone.

// wallOf returns what the clock shows at t, in t's location.
func wallOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instantOf returns when a zone's clock first shows a wall time, or else when it jumps over it.
func instantOf(wall time.Time, zone *time.Location) time.Time {
	byOffsetAt := func(t time.Time) time.Time {
		_, offset := t.In(zone).Zone()
		return wall.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	before, after := byOffsetAt(wall.Add(-day)), byOffsetAt(wall.Add(day))
	for _, t := range []time.Time{before, after} {
		if wallOf(t).Equal(wall) {
			return t
		}
	}
	jump, _ := before.ZoneBounds()
	return jump
}

// nextCron returns the first run of a cron expression after now, in now's location.
func nextCron(expression string, now time.Time) (time.Time, error) {
	const (
		asInCrontab = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor |
			cron.DowOrDom | cron.StepWildcard | cron.LenientSteps
		searchYears = 40 // 29 February can take that long to fall on the same weekday
	)
	parsed, err := cron.MustNewParser(asInCrontab | cron.Extended | cron.StrictDays).WithMaxSearchYears(searchYears).Parse(expression)
	if err != nil {
		return time.Time{}, fmt.Errorf("that cron expression is wrong: %s. Its fields are minute, hour, day, month and weekday, "+
			"as in `0 9 * * 1-5`", harness.Quote(err.Error()))
	}
	if spec, ok := parsed.(*cron.SpecSchedule); !ok || spec.Location != time.Local {
		return time.Time{}, errors.New("a cron expression cannot name a timezone or an interval; give its five fields, or use `every`")
	}
	for wall := parsed.Next(wallOf(now)); !wall.IsZero(); wall = parsed.Next(wall) {
		if t := instantOf(wall, now.Location()); t.After(now) { // it is not, during the second pass of a repeated hour
			return t, nil
		}
	}
	return time.Time{}, errors.New("that cron expression never matches a date")
}

// nextBeat returns the first time after now that lies a whole number of intervals after due.
func nextBeat(due time.Time, every time.Duration, now time.Time) time.Time {
	return due.Add(max(now.Sub(due), 0).Truncate(every) + every)
}
