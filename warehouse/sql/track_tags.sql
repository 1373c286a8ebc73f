WITH subjects AS (
    SELECT
        track_id,
        unnest(['track', 'song', 'album', 'artist']) AS scope,
        unnest([track_id, song_key, album_key, artist_key]) AS subject
    FROM tracks
)
SELECT
    track_id, kind, tag, provider,
    any_value(words) AS words,
    CASE WHEN count(observed_at) = count(*) THEN min(observed_at) END AS observed_at
FROM subjects JOIN stored.tags USING (scope, subject)
GROUP BY track_id, kind, tag, provider
