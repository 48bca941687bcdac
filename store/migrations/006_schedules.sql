CREATE TABLE schedules (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    kind         TEXT NOT NULL CHECK (kind IN ('schedule', 'reminder', 'loop')),
    creator      TEXT NOT NULL,
    room         INTEGER NOT NULL REFERENCES rooms,
    thread       TEXT NOT NULL,
    place_thread TEXT NOT NULL,
    every        INTEGER NOT NULL CHECK (every >= 0), -- nanoseconds
    cron         TEXT NOT NULL,
    wall         INTEGER NOT NULL,
    until        INTEGER NOT NULL,
    zone         TEXT NOT NULL,
    due          INTEGER NOT NULL,
    task         INTEGER NOT NULL,
    failed_at    INTEGER NOT NULL,
    text         TEXT NOT NULL,
    CHECK ((every <> 0) + (cron <> '') + (wall <> 0) <= 1),
    CHECK ((kind = 'loop') = (until <> 0))
) STRICT;
CREATE INDEX schedules_room ON schedules (room, creator, kind, due);
CREATE INDEX schedules_due ON schedules (due);
CREATE INDEX schedules_task ON schedules (task);
CREATE INDEX schedules_zone ON schedules (zone);
