-- An approval is pending for as long as its call is held.
CREATE TABLE approvals (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    call    INTEGER NOT NULL UNIQUE REFERENCES calls,
    power   TEXT NOT NULL,
    subject TEXT NOT NULL,
    expires INTEGER NOT NULL
) STRICT;

-- A grant covers a power for one task, or for one exact subject in every task.
CREATE TABLE grants (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    power   TEXT NOT NULL,
    task    INTEGER NOT NULL,
    subject TEXT NOT NULL,
    admin   TEXT NOT NULL,
    CHECK ((task = 0) <> (subject = '')),
    UNIQUE (power, task, subject)
) STRICT;
