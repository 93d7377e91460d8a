CREATE TABLE articles (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE, -- the canonical URL, or a hash of the text
    url TEXT,
    title TEXT NOT NULL,
    published TEXT,
    crawled TEXT NOT NULL,
    outlet TEXT,
    town TEXT,
    source_id TEXT,
    extras TEXT,
    text TEXT -- last, so that reading the other columns never pages through it
);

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
    look_again INTEGER NOT NULL DEFAULT 0, -- its text arrived after its review
    kept INTEGER NOT NULL DEFAULT 0, -- a coder kept it in title triage
    first_coder TEXT -- set while it waits for a blind second review by anyone else
);
CREATE INDEX queue_waiting ON queue (position) WHERE waiting;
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
    codebook TEXT NOT NULL,
    model TEXT NOT NULL,
    score REAL NOT NULL,
    skippable INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (article_id, codebook)
);

-- What one job leaves for another to show, such as why the models did not load.
CREATE TABLE notes (
    topic TEXT PRIMARY KEY,
    note TEXT NOT NULL
) WITHOUT ROWID;
