-- Ties go by name and not by position, so that the order of the tracks changes nothing.
WITH counted AS (
    SELECT source, playlist_id, artist_key, min(artist) AS artist, count(*) / any_value(n_tracks) AS share
    FROM (SELECT source, playlist_id, n_tracks, unnest(track_ids) AS track_id FROM query_table($playlists))
    JOIN tracks USING (track_id)
    WHERE artist_key IS NOT NULL
    GROUP BY source, playlist_id, artist_key
), ranked AS (
    SELECT
        source, playlist_id,
        list(artist ORDER BY share DESC, artist_key) AS artists,
        list(share::FLOAT ORDER BY share DESC) AS shares
    FROM counted GROUP BY ALL
)
SELECT
    source, playlist_id,
    coalesce(artists, []) AS ranked_artists,
    CASE WHEN shares IS NOT NULL THEN list_resize(shares, $length, 0) END AS artist_shares
FROM query_table($playlists) LEFT JOIN ranked USING (source, playlist_id)
