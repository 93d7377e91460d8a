-- What `prepare` has yet to take in, so that it never has to search years of articles for it.
CREATE TABLE unprepared (
    article_id INTEGER PRIMARY KEY,
    signed INTEGER NOT NULL -- its wording and bands are stored, or it has no text to sign
);

CREATE TRIGGER article_arrives AFTER INSERT ON articles BEGIN
    INSERT INTO unprepared VALUES (new.id, new.text IS NULL);
END;

CREATE TRIGGER text_arrives AFTER UPDATE OF text ON articles BEGIN
    INSERT OR REPLACE INTO unprepared VALUES (new.id, new.text IS NULL);
END;

-- MinHash bands. Articles that share several are likely to be copies.
CREATE TABLE bands (
    band INTEGER NOT NULL,
    article_id INTEGER NOT NULL,
    PRIMARY KEY (band, article_id)
) WITHOUT ROWID;

-- The shingles of the latest reviewed articles only. Every night is compared with them.
CREATE TABLE kept_shingles (
    article_id INTEGER PRIMARY KEY,
    shingles BLOB NOT NULL
);

-- One row: how the bands were hashed. Bands of two schemes cannot be compared.
CREATE TABLE band_scheme (
    scheme TEXT NOT NULL
);
