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
    path TEXT,
    with_names INTEGER NOT NULL
);

CREATE TABLE release_files (
    release TEXT NOT NULL,
    path TEXT NOT NULL,
    export_id INTEGER NOT NULL REFERENCES export_log,
    content BLOB NOT NULL,
    PRIMARY KEY (release, path)
);
