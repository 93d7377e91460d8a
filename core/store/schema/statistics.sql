-- So that search and the statistics read only what they show, however many years are stored.
CREATE INDEX articles_day ON articles (coalesce(published, crawled));
CREATE INDEX events_size ON events (codebook, json_extract(body, '$.size.number'));
CREATE INDEX reviews_prefilled ON reviews (codebook, id) WHERE shown IS NOT NULL;
CREATE INDEX reviews_blank ON reviews (codebook, id) WHERE sample = 'blank';
