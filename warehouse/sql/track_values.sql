-- A descriptor's provider is `audio` or NAME@VERSION. Its rows for one track are stored together, with a receipt
-- whose name is empty. Its latest rows replace all of its earlier ones, of any version.
WITH own AS (
    SELECT track_id, name, provider, observed_at, arg_max(value, stored_at) AS value, max(stored_at) AS stored_at
    FROM stored.track_values WHERE provider != 'audio' AND NOT contains(provider, '@')
    GROUP BY track_id, name, provider, observed_at
    UNION ALL BY NAME
    FROM (
        SELECT track_id, name, provider, observed_at, value, stored_at
        FROM stored.track_values WHERE provider = 'audio' OR contains(provider, '@')
        QUALIFY stored_at = max(stored_at) OVER (PARTITION BY track_id, split_part(provider, '@', 1))
    ) WHERE name != ''
)
FROM own
UNION ALL
SELECT shared.* REPLACE (link.track_id AS track_id)
FROM track_aliases AS link
JOIN own AS shared ON shared.track_id = link.same_as
ANTI JOIN own AS mine
    ON mine.track_id = link.track_id AND mine.name = shared.name
    AND split_part(mine.provider, '@', 1) = split_part(shared.provider, '@', 1)
