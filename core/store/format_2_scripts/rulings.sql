ALTER TABLE events ADD COLUMN verdict TEXT NOT NULL DEFAULT 'reported';
CREATE INDEX events_ruled ON events (verdict, date) WHERE verdict != 'reported';

CREATE TABLE event_rulings (
    event_number INTEGER PRIMARY KEY REFERENCES events,
    verdict TEXT NOT NULL CHECK (verdict IN ('reported', 'verified', 'retracted')),
    reason TEXT NOT NULL,
    coder TEXT NOT NULL,
    made TEXT NOT NULL
);

CREATE TABLE retracted_articles (
    article_id INTEGER PRIMARY KEY REFERENCES articles,
    reason TEXT NOT NULL,
    coder TEXT NOT NULL,
    made TEXT NOT NULL
);

CREATE TABLE case_updates (
    id TEXT PRIMARY KEY,
    code TEXT NOT NULL REFERENCES people,
    article_id INTEGER REFERENCES articles,
    kind TEXT NOT NULL,
    date TEXT NOT NULL,
    note TEXT NOT NULL,
    coder TEXT NOT NULL,
    made TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX case_updates_person ON case_updates (code);
CREATE INDEX case_updates_article ON case_updates (article_id);

CREATE TABLE case_states (
    state TEXT NOT NULL,
    event_number INTEGER NOT NULL,
    code TEXT NOT NULL,
    PRIMARY KEY (state, event_number, code)
) WITHOUT ROWID;
CREATE INDEX case_states_person ON case_states (code);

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
