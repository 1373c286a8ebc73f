WITH members AS (
    SELECT DISTINCT source, playlist_id, track_id FROM playlist_tracks
), terms AS (
    SELECT source, playlist_id, 'tag ' || lower(tag) AS feature FROM members JOIN track_tags USING (track_id)
    UNION ALL
    SELECT source, playlist_id, coalesce('artist ' || artist_key, 'track ' || track_id)
    FROM members JOIN tracks USING (track_id)
)
SELECT source, playlist_id, feature, count(*)::DOUBLE AS weight FROM terms GROUP BY source, playlist_id, feature
