-- The relation `needed` has a row only if the playlist has no audio. A view marked "if needed" is read only then.
WITH sounds AS MATERIALIZED (
    FROM playlist_vectors
), heard AS MATERIALIZED (
    FROM sounds WHERE playlist_id = playlist::VARCHAR ORDER BY source LIMIT 1
), needed AS MATERIALIZED (
    SELECT CASE
        WHEN EXISTS (FROM playlists WHERE playlist_id = playlist::VARCHAR) THEN true
        ELSE error('There is no playlist ' || coalesce(playlist::VARCHAR, 'NULL'))
    END AS is_known
    WHERE NOT EXISTS (FROM heard)
), profiles AS MATERIALIZED (
    SELECT source, playlist_id, term AS feature, count(*)::DOUBLE AS weight
    FROM playlist_terms /* if needed */, needed WHERE is_known GROUP BY source, playlist_id, term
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
