CREATE INDEX events_size ON events (codebook, json_extract(body, '$.size.number'));
