package store

import (
	"time"

	"steward/store/record"
)

// AddUsage stores the tokens of one model call.
func (tx *Tx) AddUsage(turn record.TurnID, at time.Time, model string, u record.Usage) error {
	return tx.exec(`INSERT INTO model_calls (turn, at, model, input, cached, output) VALUES (?, ?, ?, ?, ?, ?)`,
		turn, micros{&at}, model, u.Input, u.Cached, u.Output)
}

// UsageSince adds up the tokens of all model calls since then.
func (r Reader) UsageSince(since time.Time) (record.Usage, error) {
	return one(r, func(u *record.Usage) []any { return []any{&u.Input, &u.Cached, &u.Output} },
		`SELECT coalesce(sum(input), 0), coalesce(sum(cached), 0), coalesce(sum(output), 0) FROM model_calls WHERE at >= ?`,
		micros{&since})
}
