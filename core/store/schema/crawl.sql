CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE, -- the canonical URL
    url TEXT NOT NULL,
    town TEXT,
    added TEXT NOT NULL,
    checked TEXT, -- the last try, whatever came of it
    crawl_id INTEGER REFERENCES crawls, -- the crawl that made that try
    changed TEXT, -- when its links were last seen to differ
    last_story TEXT,
    failures INTEGER NOT NULL DEFAULT 0, -- tries in a row
    problem TEXT,
    link_count INTEGER,
    link_hash BLOB,
    etag TEXT,
    modified TEXT,
    public INTEGER NOT NULL DEFAULT 0 -- it has been seen at a public address
);

-- Every story that the crawl has set out to fetch. A killed crawl resumes from here.
CREATE TABLE links (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    source_id INTEGER REFERENCES sources ON DELETE CASCADE, -- NULL if it was imported
    url TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    published TEXT,
    article_id INTEGER REFERENCES articles,
    open INTEGER NOT NULL DEFAULT 1, -- until its whole and final text is stored, or tries run out
    tries INTEGER NOT NULL DEFAULT 0,
    first_tried TEXT,
    problem TEXT,
    wall TEXT, -- the kind of wall that the last try met
    changed TEXT, -- the time of its last change, as its feed or sitemap wrote it
    watched_until TEXT, -- it is fetched again up to this day, though its text is stored
    UNIQUE (key, source_id)
);
CREATE INDEX links_open ON links (source_id) WHERE open;
CREATE INDEX links_article ON links (article_id);
CREATE INDEX links_walled ON links (first_tried) WHERE wall IS NOT NULL;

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

-- Hosts that asked, with Retry-After, to be left alone for longer than a crawl waits.
CREATE TABLE resting_hosts (
    host TEXT PRIMARY KEY,
    until REAL NOT NULL -- Unix time
) WITHOUT ROWID;

CREATE TABLE crawls (
    id INTEGER PRIMARY KEY,
    started TEXT NOT NULL,
    active TEXT NOT NULL, -- its latest sign of life
    finished INTEGER NOT NULL DEFAULT 0,
    new INTEGER NOT NULL DEFAULT 0,
    by_title INTEGER NOT NULL DEFAULT 0, -- those of the new articles that came without text
    filled INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0,
    postponed INTEGER NOT NULL DEFAULT 0,
    revised INTEGER NOT NULL DEFAULT 0
);
