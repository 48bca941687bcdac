-- The highest ids in use at a time. Rows that have no time of their own are aged by these.
CREATE TABLE marks (
    at      INTEGER PRIMARY KEY,
    tasks   INTEGER NOT NULL,
    inputs  INTEGER NOT NULL,
    calls   INTEGER NOT NULL,
    outputs INTEGER NOT NULL,
    images  INTEGER NOT NULL
) STRICT;

CREATE INDEX entries_showing ON entries (first_image) WHERE first_image > 0 AND NOT left_out;
