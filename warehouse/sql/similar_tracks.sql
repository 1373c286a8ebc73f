-- The relation `needed` has a row only if the track has no vector. Views marked "if needed" are read only then.
-- It reads `audio_embeddings` in passes that each keep little, since the vectors may not fit in memory.
WITH heard AS MATERIALIZED (
    SELECT embedding::FLOAT[] AS embedding FROM audio_embeddings
    WHERE track_id = track::VARCHAR AND encoder_version = $audio_version LIMIT 1
), needed AS MATERIALIZED (
    SELECT CASE
        WHEN EXISTS (FROM tracks WHERE track_id = track::VARCHAR)
            OR EXISTS (FROM audio_embeddings WHERE track_id = track::VARCHAR) THEN true
        ELSE error('There is no track ' || coalesce(track::VARCHAR, 'NULL'))
    END AS is_known
    WHERE NOT EXISTS (FROM heard)
), terms AS MATERIALIZED (
    SELECT DISTINCT track_id, term FROM (
        SELECT track_id, 'tag ' || lower(tag) AS term FROM track_tags /* if needed */
        UNION ALL
        SELECT track_id, 'artist ' || artist_key FROM tracks /* if needed */ WHERE artist_key IS NOT NULL
    ), needed WHERE is_known
), asked AS MATERIALIZED (
    SELECT term, true AS is_shared FROM terms WHERE track_id = track::VARCHAR
), compared AS MATERIALIZED (
    SELECT track_id, 'audio' AS basis,
        list_cosine_similarity(embedding::FLOAT[], (SELECT embedding FROM heard)) AS similarity
    FROM audio_embeddings WHERE encoder_version = $audio_version AND EXISTS (FROM heard)
    UNION ALL
    SELECT track_id, 'tags', (count(is_shared) / sqrt(count(*) * (SELECT count(*) FROM asked)))::FLOAT
    FROM terms LEFT JOIN asked USING (term) GROUP BY track_id HAVING count(is_shared) > 0
), nearest AS (
    FROM compared ANTI JOIN (FROM track_aliases WHERE same_as IS NOT NULL) USING (track_id)
    WHERE track_id != track::VARCHAR
        AND track_id NOT IN (SELECT same_as FROM track_aliases WHERE track_id = track::VARCHAR AND same_as IS NOT NULL)
    ORDER BY similarity DESC, track_id LIMIT k
)
SELECT track_id, title, artist, similarity, basis
FROM nearest LEFT JOIN tracks USING (track_id)
ORDER BY similarity DESC, track_id
