-- Each article as its current version has it.
CREATE TABLE articles (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE, -- the canonical URL, or a hash of its first text
    url TEXT,
    title TEXT NOT NULL,
    published TEXT,
    crawled TEXT NOT NULL,
    outlet TEXT,
    town TEXT,
    source_id TEXT,
    extras TEXT,
    text TEXT, -- late, so that reading the columns above never pages through it
    partial INTEGER NOT NULL DEFAULT 0, -- the text is known to be a teaser or a stub
    edited TEXT, -- the parts that a coder has set, as a JSON array
    version INTEGER NOT NULL DEFAULT 1
);

-- Every version that has been seen, applied or not. An article has no rows until its second.
CREATE TABLE versions (
    article_id INTEGER NOT NULL REFERENCES articles,
    number INTEGER NOT NULL,
    fingerprint TEXT NOT NULL, -- of what arrived, so that it is known if it comes again
    origin TEXT NOT NULL CHECK (origin IN ('arrived', 'edited', 'withdrawn')),
    author TEXT,
    made TEXT,
    title TEXT NOT NULL,
    published TEXT,
    outlet TEXT,
    partial INTEGER NOT NULL,
    edited TEXT,
    text TEXT,
    PRIMARY KEY (article_id, number)
);
CREATE INDEX versions_fingerprint ON versions (article_id, fingerprint);

-- Written only through store/articles.py, which indexes letters such as ł and ø as plain ones.
CREATE VIRTUAL TABLE article_words USING fts5 (
    title, text, content = articles, content_rowid = id,
    tokenize = 'porter unicode61 remove_diacritics 2'
);

-- A row for every article. It keeps its place after a review, so that undo can put it back.
CREATE TABLE queue (
    article_id INTEGER PRIMARY KEY REFERENCES articles,
    position INTEGER NOT NULL,
    story INTEGER NOT NULL,
    waiting INTEGER NOT NULL DEFAULT 1,
    look_again INTEGER NOT NULL DEFAULT 0, -- it was revised after its review, and that matters
    kept INTEGER NOT NULL DEFAULT 0, -- a coder kept it in title triage
    first_coder TEXT, -- set while it waits for a blind second review by anyone else
    awaits TEXT -- a JSON array of codebooks: it waits until it has a review under each
);
CREATE INDEX queue_awaits ON queue (article_id) WHERE waiting AND awaits IS NOT NULL;
CREATE INDEX queue_waiting ON queue (position) WHERE waiting;
CREATE INDEX queue_story ON queue (story);
CREATE INDEX queue_second ON queue (position) WHERE first_coder IS NOT NULL;

-- Equal hashes mean the same words. An article too short to trust has NULL.
CREATE TABLE wordings (
    article_id INTEGER PRIMARY KEY REFERENCES articles,
    hash BLOB
);
CREATE INDEX wordings_hash ON wordings (hash) WHERE hash IS NOT NULL;

CREATE TABLE neighbours (
    article_id INTEGER NOT NULL REFERENCES articles,
    other_id INTEGER NOT NULL REFERENCES articles,
    jaccard REAL NOT NULL,
    containment REAL NOT NULL,
    PRIMARY KEY (article_id, other_id)
) WITHOUT ROWID;

CREATE TABLE suggestions (
    article_id INTEGER NOT NULL REFERENCES articles,
    version INTEGER NOT NULL,
    codebook TEXT NOT NULL,
    model TEXT NOT NULL,
    score REAL NOT NULL,
    skippable INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (article_id, version, codebook)
);

-- What one job leaves for another to show, such as why the models did not load.
CREATE TABLE notes (
    topic TEXT PRIMARY KEY,
    note TEXT NOT NULL
) WITHOUT ROWID;
