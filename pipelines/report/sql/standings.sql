-- Each current playlist with what became of it: its split, the reason why it was dropped, or 'waiting' if
-- no run has seen it as it is now. Every count in the report is of this table, so that they agree.
CREATE OR REPLACE TEMP TABLE standings AS
SELECT
    source, playlist_id, coalesce(title, playlist_id) AS title, description,
    dataset.n_tracks, n_words, fewest_tracks, most_tracks, most_words,
    coalesce(lead_genres[1], genres[1].name) AS genre,
    CASE
        WHEN dataset.stored_at IS NULL THEN 'waiting'
        WHEN playlists.stored_at > dataset.stored_at
            AND playlists.content_hash IS DISTINCT FROM profiles.content_hash THEN 'waiting'
        ELSE coalesce(split, dropped_reason)
    END AS standing,
    standing IN ('train', 'validation', 'test') AS is_kept
FROM playlists
LEFT JOIN dataset USING (source, playlist_id)
LEFT JOIN playlist_profiles AS profiles USING (source, playlist_id)
