-- The bytes of images, apart from the entries and inputs that refer to them, so that reading those stays cheap.

CREATE TABLE images (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    type TEXT NOT NULL,
    data BLOB NOT NULL
) STRICT;
