-- What has left the database. Only ever appended to.

CREATE TABLE export_log (
    id INTEGER PRIMARY KEY,
    coder TEXT NOT NULL,
    made TEXT NOT NULL,
    description TEXT NOT NULL,
    path TEXT, -- NULL for standard output and the clipboard
    with_names INTEGER NOT NULL
);

-- A release is kept as the bytes that were written, so that no later change can reach it.
CREATE TABLE release_files (
    release TEXT NOT NULL,
    path TEXT NOT NULL,
    export_id INTEGER NOT NULL REFERENCES export_log, -- the export that fixed the release
    content BLOB NOT NULL,
    PRIMARY KEY (release, path)
);
