-- What the team holds to be true beyond any report. Each row is a cell: logged, and undoable.
-- A row has its own `coder` and `made`, since it may have come in a file from another database.

-- An event with no row here is only reported. A merge moves the row to the event that is kept.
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

-- What later became of a victim, such as a charge or a release.
CREATE TABLE case_updates (
    id TEXT PRIMARY KEY,
    code TEXT NOT NULL REFERENCES people, -- as given: the person may since have been merged
    article_id INTEGER REFERENCES articles,
    kind TEXT NOT NULL,
    date TEXT NOT NULL, -- ISO, perhaps partial
    note TEXT NOT NULL,
    coder TEXT NOT NULL,
    made TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX case_updates_person ON case_updates (code);
CREATE INDEX case_updates_article ON case_updates (article_id);

-- Not a cell: where each victim's case stands, worked out with their events.
CREATE TABLE case_states (
    state TEXT NOT NULL,
    event_number INTEGER NOT NULL, -- the attack that the state goes back to
    code TEXT NOT NULL,
    PRIMARY KEY (state, event_number, code)
) WITHOUT ROWID;
CREATE INDEX case_states_person ON case_states (code);
