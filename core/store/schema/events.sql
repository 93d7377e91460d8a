CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    codebook TEXT NOT NULL,
    merged_into INTEGER REFERENCES events,
    choices TEXT,
    -- The rest is worked out from the standing reports, in the transaction that changes them.
    articles INTEGER NOT NULL DEFAULT 0, -- 0 keeps it out of every count: no report, or retracted
    status TEXT,
    date TEXT, -- ISO, perhaps partial; NULL without a year
    country TEXT,
    region TEXT,
    city TEXT,
    latitude REAL,
    longitude REAL,
    venue TEXT AS (json_extract(body, '$.place.venue')) STORED,
    body TEXT NOT NULL DEFAULT '{}',
    verdict TEXT NOT NULL DEFAULT 'reported' -- or verified, or retracted
);
-- Wide, so that the matcher and the statistics pass over most events without reading their rows.
CREATE INDEX events_date ON events (codebook, date, latitude, longitude, city, status) WHERE articles;
CREATE INDEX events_area ON events (codebook, status, country, region, city) WHERE articles;
CREATE INDEX events_venue ON events (venue) WHERE venue IS NOT NULL;
CREATE INDEX events_not_held ON events (status, date) WHERE articles AND status != 'held';
CREATE INDEX events_ruled ON events (verdict, date) WHERE verdict != 'reported';
CREATE INDEX events_merged ON events (merged_into) WHERE merged_into IS NOT NULL;

-- An event's tags, choices and people, for finding it. A retracted event keeps them.
CREATE TABLE event_terms (
    field TEXT NOT NULL,
    term TEXT NOT NULL,
    event_number INTEGER NOT NULL REFERENCES events,
    PRIMARY KEY (field, term, event_number)
) WITHOUT ROWID;
CREATE INDEX event_terms_event ON event_terms (event_number);

-- How many counted events have each term, so that typing a tag counts nothing.
CREATE TABLE term_uses (
    field TEXT NOT NULL,
    term TEXT NOT NULL,
    events INTEGER NOT NULL,
    PRIMARY KEY (field, term)
) WITHOUT ROWID;

-- The articles whose reports count for each counted event, with merges and copies followed.
CREATE TABLE coverage (
    event_number INTEGER NOT NULL,
    article_id INTEGER NOT NULL,
    coder TEXT NOT NULL,
    kind TEXT NOT NULL, -- the event's codebook, status and tags, as a JSON array
    PRIMARY KEY (event_number, article_id)
) WITHOUT ROWID;
CREATE INDEX coverage_kind ON coverage (kind);
CREATE INDEX coverage_article ON coverage (article_id);
CREATE INDEX coverage_coder ON coverage (coder);

-- What a coder has looked into and set aside: two events that differ, or a plan with no news.
CREATE TABLE dismissals (
    subject TEXT PRIMARY KEY,
    dismissed INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- What the team has done to the codebook's tags. Reports keep the name that they were given.
CREATE TABLE tags (
    name TEXT PRIMARY KEY,
    kind TEXT,
    replaced_by TEXT,
    retired INTEGER NOT NULL
) WITHOUT ROWID;
