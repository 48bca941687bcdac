package store

import (
	"steward/store/record"
)

// Settings is what is decided while Steward runs, and holds for all rooms.
type Settings struct {
	HomeRoom     record.RoomKey // zero for none
	HomeName     string         // the configured one that HomeRoom was found under
	ChosenHome   record.RoomKey // with !home; it counts only while none is configured
	HeartbeatOff bool
	OverBudget   bool // background work is held until the next day
	Paused       bool // all background work
}

func settingsColumns(s *Settings) []any {
	return []any{&s.HomeRoom, &s.HomeName, &s.ChosenHome, &s.HeartbeatOff, &s.OverBudget, &s.Paused}
}

// Settings returns the settings.
func (r Reader) Settings() (Settings, error) {
	return one(r, settingsColumns, `SELECT home_room, home_name, chosen_home, heartbeat_off, over_budget, paused FROM settings`)
}

// ChangeSettings stores what change makes of the settings.
func (tx *Tx) ChangeSettings(change func(*Settings)) error {
	s, err := tx.Settings()
	if err != nil {
		return err
	}
	change(&s)
	return tx.exec(`UPDATE settings SET home_room = ?, home_name = ?, chosen_home = ?, heartbeat_off = ?, over_budget = ?, paused = ?`, settingsColumns(&s)...)
}

// Mode returns the busy mode that was chosen for a room, or "" if none was.
func (r Reader) Mode(room record.RoomKey) (record.Mode, error) {
	return oneOrZero(r, itself[record.Mode], `SELECT mode FROM modes WHERE room = ?`, room)
}

// SetMode chooses a room's busy mode.
func (tx *Tx) SetMode(room record.RoomKey, mode record.Mode) error {
	return tx.exec(`INSERT INTO modes (room, mode) VALUES (?, ?) ON CONFLICT DO UPDATE SET mode = excluded.mode`, room, mode)
}
