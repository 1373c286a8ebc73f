-- A row for each of `numbered`, whose first rows are those with a vector.
SELECT track_id, title, artist, album,
    CASE
        WHEN has_vector THEN 'ok'
        WHEN known IS NULL THEN 'unknown_track'
        ELSE coalesce(nullif(status, 'ok'), 'pending')
    END AS audio_status,
    same_as, [song_key, album_key, release_key, artist_key] AS subjects
FROM numbered
LEFT JOIN (SELECT *, true AS known FROM tracks) USING (track_id)
LEFT JOIN (SELECT track_id, status FROM previews) USING (track_id)
LEFT JOIN (SELECT track_id, same_as FROM track_aliases) USING (track_id)
ORDER BY row
