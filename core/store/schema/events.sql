CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    codebook TEXT NOT NULL,
    merged_into INTEGER REFERENCES events,
    choices TEXT,
    -- The rest is worked out from the standing reports, in the transaction that changes them.
    articles INTEGER NOT NULL DEFAULT 0, -- 0 hides the event
    status TEXT,
    date TEXT, -- ISO, perhaps partial; NULL without a year
    country TEXT,
    region TEXT,
    city TEXT,
    latitude REAL,
    longitude REAL,
    body TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX events_date ON events (codebook, date) WHERE articles;
CREATE INDEX events_merged ON events (merged_into) WHERE merged_into IS NOT NULL;

-- An event's tags, choices and people, for finding it.
CREATE TABLE event_terms (
    field TEXT NOT NULL,
    term TEXT NOT NULL,
    event_number INTEGER NOT NULL REFERENCES events,
    PRIMARY KEY (field, term, event_number)
) WITHOUT ROWID;
CREATE INDEX event_terms_event ON event_terms (event_number);

CREATE TABLE people (
    code TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    merged_into TEXT REFERENCES people
) WITHOUT ROWID;
CREATE INDEX people_name ON people (name_key);
CREATE INDEX people_merged ON people (merged_into) WHERE merged_into IS NOT NULL;

-- What the team has done to the codebook's tags. Reports keep the name that they were given.
CREATE TABLE tags (
    name TEXT PRIMARY KEY,
    kind TEXT,
    replaced_by TEXT,
    retired INTEGER NOT NULL
) WITHOUT ROWID;
