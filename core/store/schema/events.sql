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
    venue TEXT AS (json_extract(body, '$.place.venue')) STORED,
    body TEXT NOT NULL DEFAULT '{}'
);
-- Wide, so that the matcher and the statistics pass over most events without reading their rows.
CREATE INDEX events_date ON events (codebook, date, latitude, longitude, city, status) WHERE articles;
CREATE INDEX events_area ON events (codebook, status, country, region, city) WHERE articles;
CREATE INDEX events_venue ON events (venue) WHERE venue IS NOT NULL;
CREATE INDEX events_not_held ON events (status, date) WHERE articles AND status != 'held';
CREATE INDEX events_merged ON events (merged_into) WHERE merged_into IS NOT NULL;

-- An event's tags, choices and people, for finding it.
CREATE TABLE event_terms (
    field TEXT NOT NULL,
    term TEXT NOT NULL,
    event_number INTEGER NOT NULL REFERENCES events,
    PRIMARY KEY (field, term, event_number)
) WITHOUT ROWID;
CREATE INDEX event_terms_event ON event_terms (event_number);

-- The articles whose standing reviews report each visible event, with merges and copies followed.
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

CREATE TRIGGER event_worked_out AFTER UPDATE OF body ON events BEGIN
    DELETE FROM coverage WHERE event_number = new.number;
    INSERT OR IGNORE INTO coverage
    SELECT new.number, covering.article_id, covering.coder,
        json_array(new.codebook, new.status, json_extract(new.body, '$.tags'))
    FROM (
        WITH RECURSIVE family (number) AS (
            SELECT new.number
            UNION ALL SELECT events.number FROM family JOIN events ON merged_into = family.number)
        SELECT number FROM family) AS family
    CROSS JOIN reports ON reports.event_number = family.number
    CROSS JOIN standing USING (review_id)
    CROSS JOIN reviews AS covering ON covering.id = standing.review_id OR (
        covering.source_article_id = standing.article_id AND covering.codebook = new.codebook
        AND EXISTS (SELECT 1 FROM standing AS copy WHERE copy.review_id = covering.id))
    WHERE new.articles;
END;

-- What a coder has looked into and set aside: two that are not the same, or a plan with no news.
CREATE TABLE dismissals (
    subject TEXT PRIMARY KEY,
    dismissed INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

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
