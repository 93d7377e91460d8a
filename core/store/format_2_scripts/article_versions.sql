ALTER TABLE articles ADD COLUMN partial INTEGER NOT NULL DEFAULT 0;
ALTER TABLE articles ADD COLUMN edited TEXT;
ALTER TABLE articles ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE reviews ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE queue ADD COLUMN awaits TEXT;
CREATE INDEX queue_awaits ON queue (article_id) WHERE waiting AND awaits IS NOT NULL;

CREATE TABLE versions (
    article_id INTEGER NOT NULL REFERENCES articles,
    number INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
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

ALTER TABLE suggestions RENAME TO old_suggestions;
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
INSERT INTO suggestions
SELECT article_id, 1, codebook, model, score, skippable, body FROM old_suggestions;
DROP TABLE old_suggestions;

CREATE INDEX queue_story ON queue (story);
