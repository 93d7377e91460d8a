-- What the team holds to be true beyond any report. Each row is a cell: logged, and undoable.

-- An event with no row here is only reported. The changeset says who ruled, and when.
CREATE TABLE event_rulings (
    event_number INTEGER PRIMARY KEY REFERENCES events,
    ruling TEXT NOT NULL CHECK (ruling IN ('verified', 'retracted')),
    reason TEXT NOT NULL
);

CREATE TABLE retracted_articles (
    article_id INTEGER PRIMARY KEY REFERENCES articles,
    reason TEXT NOT NULL
);

-- What later became of a victim, such as a charge or a release.
CREATE TABLE case_updates (
    id TEXT PRIMARY KEY,
    code TEXT NOT NULL REFERENCES people, -- as given: the person may since have been merged
    event_number INTEGER REFERENCES events,
    article_id INTEGER REFERENCES articles,
    body TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX case_updates_person ON case_updates (code);
