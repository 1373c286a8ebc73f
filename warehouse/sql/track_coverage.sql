-- One aggregate, which can spill to disk. Joined side by side, a large home's tags and previews do not fit in memory.
SELECT track_id, coalesce(any_value(status), 'pending') AS audio_status,
    ['not_looked_up', 'no_match', 'audio_only', 'ok'][max(step)] AS tag_status
FROM (
    SELECT tracks.track_id, true AS is_known,
        if(coalesce(matched.release_key, tracks.release_key) IN (SELECT release_key FROM album_lookups), 2, 1) AS step
    FROM tracks LEFT JOIN (
        SELECT link.track_id, release_key FROM track_aliases AS link JOIN tracks ON tracks.track_id = same_as
    ) AS matched USING (track_id)
    UNION ALL BY NAME
    SELECT track_id, if(provider = 'audio', 3, 4) AS step FROM track_tags WHERE tag NOT SIMILAR TO '\d{4}'
    UNION ALL BY NAME
    SELECT track_id, status FROM previews
)
GROUP BY track_id HAVING bool_or(is_known)
