package store

import (
	"embed"
	"fmt"
	"io/fs"
)

// The nth file, in order of name, takes the database from format n-1 to n. A released file never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate() error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	return s.Update(func(tx *Tx) error {
		format, err := one(tx.Reader, itself[int], "PRAGMA user_version")
		if err != nil {
			return err
		}
		if format > len(files) {
			return fmt.Errorf("it has format %d, and this Steward reads up to %d: upgrade Steward", format, len(files))
		}
		for i := format; i < len(files); i++ {
			script, err := migrations.ReadFile(files[i])
			if err != nil {
				return err
			}
			if err := tx.exec(fmt.Sprintf("%s;\nPRAGMA user_version = %d", script, i+1)); err != nil {
				return fmt.Errorf("%s: %w", files[i], err)
			}
		}
		return nil
	})
}
