-- Ids that have two audio files in one import, or whose artist and title both vary,
-- as when each file numbers its tracks from 1.
SELECT list(track_id ORDER BY track_id) FROM (
    SELECT track_id
    FROM (
        SELECT track_id, artist_key, title, audio_path FROM staged_tracks
        UNION ALL
        SELECT track_id, artist_key, title, NULL FROM tracks SEMI JOIN staged_tracks USING (track_id)
    )
    GROUP BY track_id
    HAVING (min(artist_key) != max(artist_key) AND min(lower(title)) != max(lower(title)))
        OR min(audio_path) != max(audio_path)
)
