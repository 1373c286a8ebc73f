-- The first thing that is wrong with the vectors in `given`, beside the encoder's `known` ones.
WITH expected AS (
    SELECT coalesce((SELECT max(len(embedding)) FROM known), (SELECT mode(len(embedding)) FROM given)) AS n
)
SELECT CASE
    WHEN coalesce(name, '') = '' THEN 'a row has no track_id or word'
    WHEN count(*) OVER (PARTITION BY name) > 1 THEN format('{} has more than one row', name)
    WHEN coalesce(len(given.embedding), 0) NOT BETWEEN 1 AND $1
        THEN format('the vector of {} is missing, or longer than {}', name, $1)
    WHEN len(given.embedding) != n
        THEN format('the vector of {} has {} values, and the others {}', name, len(given.embedding), n)
    WHEN list_count(given.embedding) != n OR NOT isfinite(list_sum(given.embedding))
        THEN format('the vector of {} has a value that is not a number', name)
    WHEN list_min(given.embedding) = 0 AND list_max(given.embedding) = 0
        THEN format('the vector of {} is all zeros: leave out a row that has none', name)
    WHEN known.embedding != given.embedding
        THEN format('{} already has another vector from this encoder: give new vectors a new --encoder', name)
END AS fault
FROM given CROSS JOIN expected LEFT JOIN known USING (name)
QUALIFY fault IS NOT NULL
ORDER BY name LIMIT 1
