-- The highest ids in use at a time. Rows that have no time of their own are aged by these.
CREATE TABLE marks (
    at      INTEGER PRIMARY KEY,
    tasks   INTEGER NOT NULL,
    inputs  INTEGER NOT NULL,
    calls   INTEGER NOT NULL,
    outputs INTEGER NOT NULL
) STRICT;

ALTER TABLE settings ADD COLUMN probes INTEGER NOT NULL DEFAULT 0;
