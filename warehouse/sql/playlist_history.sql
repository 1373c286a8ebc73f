WITH corrected AS (
    SELECT * FROM stored.playlist_snapshots
    QUALIFY row_number() OVER (PARTITION BY source, playlist_id, observed_at ORDER BY stored_at DESC) = 1
), changes AS (
    SELECT * FROM corrected
    QUALIFY content_hash IS DISTINCT FROM
        lag(content_hash) OVER (PARTITION BY source, playlist_id ORDER BY observed_at)
)
SELECT
    *,
    len(track_ids) AS n_tracks,
    observed_at AS valid_from,
    lead(observed_at) OVER (PARTITION BY source, playlist_id ORDER BY observed_at) AS valid_to
FROM changes
QUALIFY gone IS NOT true
