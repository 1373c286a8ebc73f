WITH tagged AS (FROM track_tags WHERE tag NOT SIMILAR TO '\d{4}')
SELECT
    tracks.track_id,
    coalesce(previews.status, 'pending') AS audio_status,
    CASE
        WHEN tracks.track_id IN (SELECT track_id FROM tagged WHERE provider != 'audio') THEN 'ok'
        WHEN tracks.track_id IN (SELECT track_id FROM tagged) THEN 'audio_only'
        WHEN coalesce(matched.release_key, tracks.release_key) IN (SELECT release_key FROM album_lookups)
            THEN 'no_match'
        ELSE 'not_looked_up'
    END AS tag_status
FROM tracks
LEFT JOIN previews USING (track_id)
LEFT JOIN track_aliases USING (track_id)
LEFT JOIN tracks AS matched ON matched.track_id = same_as
