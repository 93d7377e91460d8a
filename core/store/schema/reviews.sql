-- Never changed or deleted: a correction is a new review that stands in its place.
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,
    article_id INTEGER NOT NULL REFERENCES articles,
    codebook TEXT NOT NULL,
    coder TEXT NOT NULL,
    how TEXT NOT NULL CHECK (how IN ('confirmed', 'carried', 'title', 'imported')),
    made TEXT NOT NULL,
    changeset_id INTEGER REFERENCES changesets,
    source_article_id INTEGER REFERENCES articles, -- what a carried review points at
    first_id INTEGER REFERENCES reviews, -- what a blind second review is compared with
    sample TEXT,
    seconds REAL,
    keys INTEGER,
    model TEXT,
    shown TEXT,
    version INTEGER NOT NULL DEFAULT 1 -- of the article: what its spans and evidence point into
);
CREATE INDEX reviews_article ON reviews (article_id);
CREATE INDEX reviews_made ON reviews (made) WHERE how != 'imported';
CREATE INDEX reviews_source ON reviews (source_article_id) WHERE source_article_id IS NOT NULL;

CREATE TABLE reports (
    id INTEGER PRIMARY KEY,
    review_id INTEGER NOT NULL REFERENCES reviews,
    event_number INTEGER REFERENCES events, -- as linked: the event may since have been merged
    body TEXT NOT NULL
);
CREATE INDEX reports_review ON reports (review_id);
CREATE INDEX reports_event ON reports (event_number);

CREATE TABLE standing (
    article_id INTEGER NOT NULL REFERENCES articles,
    codebook TEXT NOT NULL,
    review_id INTEGER NOT NULL UNIQUE REFERENCES reviews,
    second_id INTEGER REFERENCES reviews, -- the blind second review, which does not stand
    PRIMARY KEY (article_id, codebook)
) WITHOUT ROWID;
CREATE INDEX standing_second ON standing (second_id) WHERE second_id IS NOT NULL;

-- The reviews made by `changeset_id` are the asker's side.
CREATE TABLE questions (
    id INTEGER PRIMARY KEY,
    article_id INTEGER NOT NULL REFERENCES articles,
    changeset_id INTEGER NOT NULL REFERENCES changesets,
    kind TEXT NOT NULL CHECK (kind IN ('question', 'disagreement', 'conflict')),
    note TEXT NOT NULL,
    open INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX questions_open ON questions (article_id) WHERE open;

CREATE TABLE coders (
    name TEXT PRIMARY KEY,
    article_id INTEGER REFERENCES articles, -- what is on their screen
    until REAL NOT NULL -- Unix time at which their claims lapse
) WITHOUT ROWID;

CREATE TABLE claims (
    article_id INTEGER PRIMARY KEY REFERENCES articles,
    coder TEXT NOT NULL REFERENCES coders
);
