-- Tracks that may have audio, each with those of the providers $providers that have not described it.
-- $backfill: also those that failed. $embeds: whether the encoder opens audio, so that `previews` knows of it.
WITH held AS (
    SELECT coalesce(same_as, track_id) AS track_id
    FROM (SELECT track_id FROM playlist_tracks UNION SELECT track_id FROM tracks WHERE in_catalogue)
    LEFT JOIN track_aliases USING (track_id)
), own AS (
    SELECT * FROM stored.previews QUALIFY row_number() OVER (PARTITION BY track_id ORDER BY stored_at DESC) = 1
), receipts AS (
    SELECT track_id, provider, value FROM stored.track_values WHERE name = ''
    QUALIFY row_number() OVER (PARTITION BY track_id, split_part(provider, '@', 1) ORDER BY stored_at DESC) = 1
), described AS (
    SELECT track_id, list(provider) AS done FROM receipts WHERE value = 1 OR NOT $backfill GROUP BY track_id
)
SELECT
    track_id, audio_path, service, status, detail, fingerprint, encoder_version,
    track_id IN (FROM held) AS wanted,
    list_filter($providers::VARCHAR[], lambda each: NOT coalesce(list_contains(done, each), false)) AS lacking
FROM tracks LEFT JOIN own USING (track_id) LEFT JOIN described USING (track_id)
WHERE (audio_path IS NOT NULL OR (service = 'deezer' AND track_id NOT IN (SELECT track_id FROM track_aliases)))
    AND (status = 'ok' OR NOT $embeds)
    AND len(lacking) > 0
ORDER BY track_id
