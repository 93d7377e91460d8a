ALTER TABLE links ADD COLUMN wall TEXT;
ALTER TABLE links ADD COLUMN changed TEXT;
ALTER TABLE links ADD COLUMN watched_until TEXT;
CREATE INDEX links_walled ON links (first_tried) WHERE wall IS NOT NULL;

ALTER TABLE crawls ADD COLUMN revised INTEGER NOT NULL DEFAULT 0;

-- Which text each site has served for which link. A text that comes for other stories is a wall.
CREATE TABLE sightings (
    site TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    key TEXT NOT NULL,
    headline TEXT NOT NULL,
    title TEXT NOT NULL,
    fits INTEGER NOT NULL,
    is_news INTEGER NOT NULL,
    article_id INTEGER REFERENCES articles, -- the article that it was stored in
    PRIMARY KEY (site, fingerprint, key)
) WITHOUT ROWID;
