-- It reads `audio_embeddings` in passes that each keep little, since the vectors may not fit in memory.
WITH asked AS MATERIALIZED (
    SELECT track_id, encoder_version, embedding::FLOAT[] AS embedding, same_as
    FROM (FROM audio_embeddings WHERE track_id = track::VARCHAR)
    JOIN (SELECT encoder_version, count(*) AS n FROM audio_embeddings GROUP BY 1) USING (encoder_version)
    LEFT JOIN track_aliases USING (track_id)
    ORDER BY n DESC, encoder_version LIMIT 1
), compared AS MATERIALIZED (
    SELECT track_id, list_cosine_similarity(embedding::FLOAT[], (SELECT embedding FROM asked)) AS similarity
    FROM audio_embeddings WHERE encoder_version = (SELECT encoder_version FROM asked)
), nearest AS (
    FROM compared ANTI JOIN (FROM track_aliases WHERE same_as IS NOT NULL) USING (track_id)
    WHERE track_id NOT IN (SELECT unnest([track_id, coalesce(same_as, track_id)]) FROM asked)
    ORDER BY similarity DESC, track_id LIMIT k
)
SELECT track_id, title, artist, similarity
FROM nearest LEFT JOIN tracks USING (track_id)
ORDER BY similarity DESC, track_id
