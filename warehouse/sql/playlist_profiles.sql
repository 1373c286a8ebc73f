WITH members AS (
    SELECT DISTINCT source, playlist_id, track_id FROM playlist_tracks
), sounds AS (
    SELECT source, playlist_id, embedding::FLOAT[] AS embedding
    FROM members JOIN audio_embeddings USING (track_id)
    WHERE encoder_version = (
        SELECT encoder_version FROM audio_embeddings GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1
    )
), terms AS (
    SELECT source, playlist_id, 'tag ' || lower(tag) AS feature FROM members JOIN track_tags USING (track_id)
    UNION ALL
    SELECT source, playlist_id, coalesce('artist ' || artist_key, 'track ' || track_id)
    FROM members JOIN tracks USING (track_id)
)
SELECT source, playlist_id, 'audio' AS basis, dimension::VARCHAR AS feature, avg(value) AS weight
FROM (
    SELECT source, playlist_id, unnest(range(len(embedding))) AS dimension, unnest(embedding) AS value FROM sounds
)
GROUP BY source, playlist_id, dimension
UNION ALL
SELECT source, playlist_id, 'tags', feature, count(*)::DOUBLE FROM terms GROUP BY source, playlist_id, feature
