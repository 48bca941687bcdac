package store

// Allowed returns the users that admins have added to the configured ones, in alphabetical order.
func (r Reader) Allowed() ([]string, error) {
	return all(r, itself[string], `SELECT who FROM allowed ORDER BY who`)
}

// SetAllowed adds or removes a user id, or *:server.
func (tx *Tx) SetAllowed(who string, allowed bool) error {
	if allowed {
		return tx.exec(`INSERT INTO allowed (who) VALUES (?) ON CONFLICT DO NOTHING`, who)
	}
	return tx.exec(`DELETE FROM allowed WHERE who = ?`, who)
}
