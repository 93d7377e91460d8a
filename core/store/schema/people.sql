-- A code for each person or group. Rows of several reports share one once a coder has said so.
CREATE TABLE people (
    code TEXT PRIMARY KEY,
    merged_into TEXT REFERENCES people, -- a ruling that the two are the same
    given INTEGER NOT NULL DEFAULT 0 -- the code came in a file, which has told people apart already
) WITHOUT ROWID;
CREATE INDEX people_merged ON people (merged_into) WHERE merged_into IS NOT NULL;

-- Rulings that two are not the same, the lower code first.
CREATE TABLE people_apart (
    one TEXT NOT NULL REFERENCES people,
    other TEXT NOT NULL REFERENCES people,
    apart INTEGER NOT NULL DEFAULT 0, -- 1 if they differ; 2 if one is a member of the other
    PRIMARY KEY (one, other)
) WITHOUT ROWID;

-- Every row of people that has ever stood, for finding a person's reports and names.
CREATE TABLE victim_rows (
    code TEXT NOT NULL REFERENCES people,
    report_id INTEGER REFERENCES reports, -- NULL in a list that a coder set on an event
    name TEXT, -- NULL for a group
    name_key TEXT
);
CREATE INDEX victim_rows_code ON victim_rows (code, report_id);
CREATE INDEX victim_rows_report ON victim_rows (report_id);
CREATE INDEX victim_rows_name ON victim_rows (name_key, code) WHERE name_key IS NOT NULL;
