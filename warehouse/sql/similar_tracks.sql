WITH vectors AS (
    SELECT track_id, encoder_version, embedding::FLOAT[] AS embedding, same_as
    FROM audio_embeddings LEFT JOIN track_aliases USING (track_id)
), asked AS (
    SELECT vectors.* FROM vectors
    JOIN (SELECT encoder_version, count(*) AS n FROM audio_embeddings GROUP BY 1) USING (encoder_version)
    WHERE track_id = track::VARCHAR ORDER BY n DESC, encoder_version LIMIT 1
), nearest AS (
    SELECT other.track_id, list_cosine_similarity(other.embedding, asked.embedding) AS similarity
    FROM asked JOIN vectors AS other USING (encoder_version)
    WHERE other.same_as IS NULL AND other.track_id NOT IN (asked.track_id, coalesce(asked.same_as, asked.track_id))
    ORDER BY similarity DESC, other.track_id LIMIT k
)
SELECT track_id, title, artist, similarity
FROM nearest LEFT JOIN tracks USING (track_id)
ORDER BY similarity DESC, track_id
