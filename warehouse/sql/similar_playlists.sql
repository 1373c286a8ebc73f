WITH profiles AS MATERIALIZED (
    SELECT source, playlist_id, basis, feature,
        weight / sqrt(sum(weight * weight) OVER (PARTITION BY source, playlist_id, basis)) AS weight
    FROM playlist_profiles
), asked AS (
    SELECT * FROM profiles WHERE playlist_id = playlist::VARCHAR QUALIFY rank() OVER (ORDER BY basis, source) = 1
), nearest AS (
    SELECT other.source, other.playlist_id, basis, sum(other.weight * asked.weight) AS similarity
    FROM asked JOIN profiles AS other USING (basis, feature)
    WHERE other.playlist_id != asked.playlist_id
    GROUP BY other.source, other.playlist_id, basis
    ORDER BY similarity DESC, other.playlist_id LIMIT k
)
SELECT source, playlist_id, title, similarity, basis
FROM nearest JOIN playlists USING (source, playlist_id)
ORDER BY similarity DESC, playlist_id
