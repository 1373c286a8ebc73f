-- For the ids in `asked`, with the audio vectors of version $1.
WITH tagged AS (
    SELECT track_id, list(DISTINCT tag ORDER BY tag) AS tags
    FROM track_tags WHERE track_id IN (SELECT id FROM asked) GROUP BY track_id
), embedded AS (
    SELECT track_id, embedding::FLOAT[] AS embedding, tag_probabilities
    FROM audio_embeddings WHERE encoder_version = $1
)
SELECT
    id AS track_id, title, artist, album, tags,
    CASE
        WHEN embedding IS NOT NULL THEN 'ok'
        WHEN tracks.track_id IS NULL THEN 'unknown_track'
        ELSE coalesce(nullif(status, 'ok'), 'pending')
    END AS audio_status,
    embedding, tag_probabilities
FROM asked
LEFT JOIN tracks ON tracks.track_id = id
LEFT JOIN tagged ON tagged.track_id = id
LEFT JOIN previews ON previews.track_id = id
LEFT JOIN embedded ON embedded.track_id = id
ORDER BY position
