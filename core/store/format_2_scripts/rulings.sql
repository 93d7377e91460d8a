CREATE TABLE event_rulings (
    event_number INTEGER PRIMARY KEY REFERENCES events,
    ruling TEXT NOT NULL CHECK (ruling IN ('verified', 'retracted')),
    reason TEXT NOT NULL
);

CREATE TABLE retracted_articles (
    article_id INTEGER PRIMARY KEY REFERENCES articles,
    reason TEXT NOT NULL
);

CREATE TABLE case_updates (
    id TEXT PRIMARY KEY,
    code TEXT NOT NULL REFERENCES people,
    event_number INTEGER REFERENCES events,
    article_id INTEGER REFERENCES articles,
    body TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX case_updates_person ON case_updates (code);

CREATE TABLE export_log (
    id INTEGER PRIMARY KEY,
    coder TEXT NOT NULL,
    made TEXT NOT NULL,
    description TEXT NOT NULL,
    sent_to TEXT NOT NULL CHECK (sent_to IN ('file', 'stream', 'clipboard')),
    path TEXT,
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
    secret BLOB NOT NULL,
    amended TEXT
);

CREATE TABLE release_files (
    release_id INTEGER NOT NULL REFERENCES releases,
    path TEXT NOT NULL,
    base_id INTEGER REFERENCES releases,
    content BLOB NOT NULL,
    PRIMARY KEY (release_id, path)
);
