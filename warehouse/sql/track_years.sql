-- Not a column of `tracks`: DuckDB would read the tags for every query of that view, whatever it selects.
SELECT track_id, min(try_cast(tag AS BIGINT)) AS "year"
FROM track_tags WHERE scope != 'artist' AND regexp_full_match(tag, '(19|20)\d\d')
GROUP BY track_id
