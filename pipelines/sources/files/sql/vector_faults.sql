-- The first thing that is wrong with the vectors in `given`, beside the encoder's `known` ones.
WITH summaries AS MATERIALIZED (
    SELECT name, len(embedding) AS length, list_count(embedding) AS n_values, list_sum(embedding) AS total,
        hash(embedding) AS content
    FROM given
), earlier AS MATERIALIZED (
    SELECT name, len(embedding) AS length, hash(embedding) AS content FROM known WHERE embedding IS NOT NULL
), expected AS (
    SELECT coalesce((SELECT max(length) FROM earlier), (SELECT mode(length) FROM summaries)) AS n
)
SELECT CASE
    WHEN coalesce(name, '') = '' THEN 'a row has no id'
    WHEN count(*) OVER (PARTITION BY name) > 1 THEN format('{} has more than one row', name)
    WHEN coalesce(new.length, 0) NOT BETWEEN 1 AND $1
        THEN format('the vector of {} is missing, or longer than {}', name, $1)
    WHEN new.length != n THEN format('the vector of {} has {} values, and the others {}', name, new.length, n)
    WHEN n_values != n OR NOT isfinite(total)
        THEN format('the vector of {} has a value that is not a number', name)
    WHEN earlier.content != new.content
        THEN format('{} already has another vector from this encoder: give new vectors a new --encoder', name)
END AS fault
FROM summaries AS new CROSS JOIN expected LEFT JOIN earlier USING (name)
QUALIFY fault IS NOT NULL
ORDER BY name LIMIT 1
