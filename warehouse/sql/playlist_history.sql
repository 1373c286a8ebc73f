-- The windows sort only keys. A long history's text and tracks are fetched for the rows that remain.
WITH corrected AS (
    SELECT source, playlist_id, observed_at, stored_at, content_hash FROM stored.playlist_snapshots
    QUALIFY row_number() OVER (PARTITION BY source, playlist_id, observed_at ORDER BY stored_at DESC) = 1
), changes AS (
    SELECT * FROM corrected
    QUALIFY content_hash IS DISTINCT FROM
        lag(content_hash) OVER (PARTITION BY source, playlist_id ORDER BY observed_at)
), spans AS (
    SELECT source, playlist_id, observed_at, stored_at,
        lead(observed_at) OVER (PARTITION BY source, playlist_id ORDER BY observed_at) AS valid_to
    FROM changes
)
SELECT *, len(track_ids) AS n_tracks, observed_at AS valid_from
FROM stored.playlist_snapshots JOIN spans USING (source, playlist_id, observed_at, stored_at)
WHERE gone IS NOT true
