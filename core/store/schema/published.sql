-- What has left the database. Only an erasure changes a row here.

CREATE TABLE export_log (
    id INTEGER PRIMARY KEY,
    coder TEXT NOT NULL,
    made TEXT NOT NULL,
    description TEXT NOT NULL,
    sent_to TEXT NOT NULL CHECK (sent_to IN ('file', 'stream', 'clipboard')),
    path TEXT, -- absolute; NULL for the clipboard, and for a stream that leads to no file
    with_names INTEGER NOT NULL
);

CREATE TABLE releases (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    coder TEXT NOT NULL,
    made TEXT NOT NULL,
    query TEXT NOT NULL,
    exact INTEGER NOT NULL,
    events INTEGER NOT NULL,
    secret BLOB NOT NULL, -- turns the team's ids into a release's own, and never leaves
    amended TEXT -- when an erasure last changed it
);

-- A release is kept as the bytes that were written, so that no later change can reach it.
CREATE TABLE release_files (
    release_id INTEGER NOT NULL REFERENCES releases,
    path TEXT NOT NULL,
    base_id INTEGER REFERENCES releases, -- `content` is a patch to that release's whole file
    content BLOB NOT NULL, -- Zstandard
    PRIMARY KEY (release_id, path)
);
