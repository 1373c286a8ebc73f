WITH sounds AS MATERIALIZED (
    FROM playlist_vectors
), heard AS MATERIALIZED (
    FROM sounds WHERE playlist_id = playlist::VARCHAR ORDER BY source LIMIT 1
), profiles AS MATERIALIZED (
    SELECT source, playlist_id, term AS feature, count(*)::DOUBLE AS weight
    FROM playlist_terms WHERE NOT EXISTS (FROM heard) GROUP BY source, playlist_id, term
), asked AS (
    SELECT feature, weight / sqrt(sum(weight * weight) OVER ()) AS weight
    FROM (FROM profiles WHERE playlist_id = playlist::VARCHAR QUALIFY rank() OVER (ORDER BY source) = 1)
), compared AS (
    SELECT other.source, other.playlist_id, 'audio' AS basis,
        list_cosine_similarity(other.embedding, heard.embedding)::DOUBLE AS similarity
    FROM sounds AS other, heard
    UNION ALL
    SELECT source, playlist_id, 'tags', sum(other.weight * asked.weight) / sqrt(sum(other.weight * other.weight))
    FROM profiles AS other LEFT JOIN asked USING (feature) GROUP BY source, playlist_id
), nearest AS (
    FROM compared WHERE playlist_id != playlist::VARCHAR AND similarity IS NOT NULL
    ORDER BY similarity DESC, playlist_id LIMIT k
)
SELECT source, playlist_id, title, similarity, basis
FROM nearest JOIN playlists USING (source, playlist_id)
ORDER BY similarity DESC, playlist_id
