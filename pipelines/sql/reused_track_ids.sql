-- Ids whose artist and title both vary, as when each file numbers its tracks from 1.
SELECT list(track_id ORDER BY track_id) FROM (
    SELECT track_id
    FROM (
        SELECT track_id, artist_key, title FROM staged_tracks
        UNION ALL
        SELECT track_id, artist_key, title FROM tracks SEMI JOIN staged_tracks USING (track_id)
    )
    WHERE artist_key IS NOT NULL
    GROUP BY track_id
    HAVING min(artist_key) != max(artist_key) AND min(lower(title)) != max(lower(title))
)
