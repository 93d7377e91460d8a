-- For analysts, in Datasette, pandas or the sqlite3 shell. Lists are joined by '; '.

CREATE VIEW protest_events AS
SELECT number, id, status, date, venue, city, region, country, latitude, longitude,
    json_extract(body, '$.size.number') AS attendees,
    json_extract(body, '$.size.phrase') AS size_text,
    (SELECT group_concat(value, '; ') FROM json_each(body, '$.tags')) AS tags,
    articles
FROM events WHERE codebook = 'protests' AND articles;

CREATE VIEW attack_events AS
SELECT number, id, date, venue, city, region, country, latitude, longitude,
    (SELECT group_concat(value, '; ') FROM json_each(body, '$.violations')) AS violations,
    json_extract(body, '$.perpetrator_mentioned') AS perpetrator_mentioned,
    json_extract(body, '$.perpetrator_type') AS perpetrator_type,
    coalesce(json_array_length(body, '$.victims'), 0) AS victim_rows,
    articles
FROM events WHERE codebook = 'attacks' AND articles;

-- A row for each person or group in each attack. It holds names.
CREATE VIEW victims AS
SELECT number AS event_number, events.id AS event_id, date, city, region, country,
    json_extract(victim.value, '$.code') AS person_id,
    json_extract(victim.value, '$.values.name') AS name,
    json_extract(victim.value, '$.values.name') IS NULL AS is_group,
    json_extract(victim.value, '$.values.size') AS group_size,
    json_extract(victim.value, '$.values.keywords') AS keywords,
    (SELECT group_concat(value, '; ') FROM json_each(victim.value, '$.values.types')) AS types,
    json_extract(victim.value, '$.values.sex') AS sex,
    json_extract(victim.value, '$.values.age_group') AS age_group,
    coalesce(
        (SELECT group_concat(value, '; ') FROM json_each(victim.value, '$.values.violations')),
        (SELECT group_concat(value, '; ') FROM json_each(body, '$.violations'))
    ) AS violations,
    json_extract(body, '$.perpetrator_type') AS perpetrator_type
FROM events, json_each(body, '$.victims') AS victim WHERE codebook = 'attacks' AND articles;
