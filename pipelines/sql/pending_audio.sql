-- Tracks without a vector or a status, those that the model trains or is tested on first.
WITH needed AS (
    SELECT track_id FROM playlist_tracks JOIN dataset USING (source, playlist_id) WHERE split IS NOT NULL
)
SELECT
    track_id, audio_path, status, detail, fingerprint,
    track_id IN (SELECT track_id FROM stored.audio_embeddings WHERE encoder_version = $1) AS embedded
FROM tracks LEFT JOIN previews USING (track_id)
WHERE status IS NULL
    OR (embedded AND status != 'ok')
    OR (NOT embedded AND audio_path IS NOT NULL)
ORDER BY track_id IN (FROM needed) DESC, track_id
