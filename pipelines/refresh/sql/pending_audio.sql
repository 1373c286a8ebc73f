-- Tracks without a vector of version $1 or without a status, those that the model needs first,
-- and those that have failed before last, lest they read as an outage.
-- $2: misses from before this time are old.
WITH held AS (
    SELECT coalesce(same_as, track_id) AS track_id, bool_or(split IS NOT NULL) AS needed
    FROM (FROM playlist_tracks UNION ALL BY NAME SELECT track_id FROM tracks WHERE in_catalogue)
    LEFT JOIN dataset USING (source, playlist_id) LEFT JOIN track_aliases USING (track_id)
    GROUP BY ALL
), own AS (
    SELECT * FROM stored.previews QUALIFY row_number() OVER (PARTITION BY track_id ORDER BY stored_at DESC) = 1
)
SELECT
    track_id, audio_path, service, status, detail, fingerprint, encoder_version,
    own.stored_at < $2 AS old,
    needed IS NOT NULL AS wanted,
    embedded IS NOT NULL AS embedded,
    track_id IN (FROM matchable) AS awaits_match
FROM tracks LEFT JOIN own USING (track_id) LEFT JOIN held USING (track_id)
LEFT JOIN (
    SELECT DISTINCT track_id, true AS embedded FROM stored.audio_embeddings WHERE encoder_version = $1
) USING (track_id)
WHERE (audio_path IS NOT NULL OR track_id NOT IN (SELECT track_id FROM track_aliases))
    AND CASE
        WHEN status IS NULL THEN true
        WHEN embedded THEN status != 'ok'
        ELSE audio_path IS NOT NULL OR service = 'deezer' OR awaits_match != (status = 'retry')
    END
ORDER BY status IS NOT DISTINCT FROM 'retry', needed DESC NULLS LAST, random()
