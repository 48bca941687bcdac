-- model_calls, added up by the day in the configured timezone, so that budgets and reports read few rows.
CREATE TABLE usage_days (
    day        TEXT NOT NULL,
    sender     TEXT NOT NULL,
    background INTEGER NOT NULL,
    model      TEXT NOT NULL,
    kind       TEXT NOT NULL,
    input      INTEGER NOT NULL,
    cached     INTEGER NOT NULL,
    output     INTEGER NOT NULL,
    PRIMARY KEY (day, sender, background, model, kind)
) STRICT, WITHOUT ROWID;

CREATE TABLE chosen_models (
    conversation INTEGER PRIMARY KEY REFERENCES conversations,
    model        TEXT NOT NULL
) STRICT;

CREATE TABLE compactions (
    conversation INTEGER PRIMARY KEY REFERENCES conversations,
    summary      TEXT NOT NULL, -- the model's, of the entries whose left_out is 2
    facts        TEXT NOT NULL, -- the harness's, of the work that was open then
    sender       TEXT NOT NULL, -- whose step or command started the newest attempt
    failed_at    INTEGER NOT NULL,
    notice_at    INTEGER NOT NULL,
    attempts     INTEGER NOT NULL -- since notice_at
) STRICT;
