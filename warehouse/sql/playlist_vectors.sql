-- A column per dimension, 256 at a time: a row per dimension takes ten times as long, and far more memory.
WITH sounds AS (
    SELECT source, playlist_id, embedding, len(embedding) AS n, unnest(range(0, len(embedding), 256)) AS start
    FROM (SELECT source, playlist_id, unnest(list_distinct(track_ids)) AS track_id FROM playlists)
    JOIN audio_embeddings USING (track_id)
    WHERE encoder_version = $audio_version
), means AS (
    SELECT source, playlist_id, start, any_value(n) AS n, count(*) AS tracks, [/* 256 × avg(part[i]) */]::FLOAT[] AS part
    FROM (SELECT *, embedding[start + 1:start + 256] AS part FROM sounds) GROUP BY source, playlist_id, start
)
SELECT source, playlist_id, flatten(list(part ORDER BY start))[:any_value(n)] AS embedding,
    any_value(tracks) AS embedding_tracks
FROM means GROUP BY source, playlist_id
