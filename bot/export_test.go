package bot

import "time"

// SetKeyPatience sets how long an encrypted message waits for its key. Call it before Run.
func (b *Bot) SetKeyPatience(d time.Duration) { b.keyPatience = d }
