-- One row for each action of a user. Only ever appended to.
CREATE TABLE changesets (
    id INTEGER PRIMARY KEY,
    request TEXT NOT NULL UNIQUE, -- chosen before the write, so that a retry cannot do it twice
    coder TEXT NOT NULL,
    made TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('do', 'undo', 'redo', 'import')),
    description TEXT NOT NULL,
    reverts INTEGER REFERENCES changesets
);
CREATE INDEX changesets_coder ON changesets (coder, id) WHERE kind != 'import';

CREATE TABLE changes (
    changeset_id INTEGER NOT NULL REFERENCES changesets,
    cell TEXT NOT NULL,
    key TEXT NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL,
    PRIMARY KEY (changeset_id, cell, key)
) WITHOUT ROWID;

-- The articles and events that each changeset bore on: their history.
CREATE TABLE subjects (
    kind TEXT NOT NULL CHECK (kind IN ('article', 'event')),
    number INTEGER NOT NULL,
    changeset_id INTEGER NOT NULL REFERENCES changesets,
    PRIMARY KEY (kind, number, changeset_id)
) WITHOUT ROWID;
