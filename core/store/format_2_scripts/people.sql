DROP INDEX people_name;
ALTER TABLE people DROP COLUMN name;
ALTER TABLE people DROP COLUMN name_key;
ALTER TABLE people ADD COLUMN given INTEGER NOT NULL DEFAULT 0;
UPDATE people SET given = 1
WHERE length(code) != 10 OR code NOT GLOB 'P*' OR code GLOB '?*[^2-9BCDFGHJKMNPQRSTVWXZ]*';

CREATE TABLE people_apart (
    one TEXT NOT NULL REFERENCES people,
    other TEXT NOT NULL REFERENCES people,
    apart INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (one, other)
) WITHOUT ROWID;

-- Format 1 kept these among the dismissals, as 'A and B'.
INSERT INTO people_apart
SELECT one.code, other.code, dismissed FROM dismissals
JOIN people AS one ON one.code = substr(subject, 1, instr(subject, ' and ') - 1)
JOIN people AS other ON other.code = substr(subject, instr(subject, ' and ') + 5);

-- Numbers could be events too, so those also stay where they were.
DELETE FROM dismissals
WHERE subject IN (SELECT one || ' and ' || other FROM people_apart)
  AND replace(subject, ' and ', '') GLOB '*[^0-9]*';
INSERT INTO changes
SELECT changeset_id, 'apart', json_array(one, other), before, after FROM changes
JOIN people_apart ON json_extract(key, '$[0]') = one || ' and ' || other WHERE cell = 'dismissed';
DELETE FROM changes
WHERE cell = 'dismissed' AND json_extract(key, '$[0]') NOT IN (SELECT subject FROM dismissals);

CREATE TABLE victim_rows (
    code TEXT NOT NULL REFERENCES people,
    report_id INTEGER REFERENCES reports,
    name TEXT,
    name_key TEXT
);
CREATE INDEX victim_rows_code ON victim_rows (code, report_id);
CREATE INDEX victim_rows_report ON victim_rows (report_id);
CREATE INDEX victim_rows_name ON victim_rows (name_key, code) WHERE name_key IS NOT NULL;
