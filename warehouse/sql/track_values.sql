WITH own AS (
    SELECT track_id, name, provider, observed_at, arg_max(value, stored_at) AS value, max(stored_at) AS stored_at
    FROM stored.track_values GROUP BY track_id, name, provider, observed_at
)
FROM own
UNION ALL
SELECT shared.* REPLACE (link.track_id AS track_id)
FROM track_aliases AS link
JOIN own AS shared ON shared.track_id = link.same_as
ANTI JOIN stored.track_values AS mine
    ON mine.track_id = link.track_id AND mine.name = shared.name AND mine.provider = shared.provider
