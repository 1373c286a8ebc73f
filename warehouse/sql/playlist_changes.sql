-- A playlist's first version is no change. One that the service no longer has loses its tracks.
WITH versions AS (
    SELECT source, playlist_id, observed_at AS changed_at, if(gone, [], list_distinct(track_ids)) AS held,
        lag(held) OVER (PARTITION BY source, playlist_id ORDER BY observed_at) AS before
    FROM (
        FROM stored.playlist_snapshots
        QUALIFY row_number() OVER (PARTITION BY source, playlist_id, observed_at ORDER BY stored_at DESC) = 1
    )
), entries AS (
    SELECT source, playlist_id, changed_at, unnest(held || before) AS track_id,
        unnest(repeat(['added'], len(held)) || repeat(['removed'], len(before))) AS change
    FROM versions WHERE before IS NOT NULL AND held != before
)
SELECT source, playlist_id, changed_at, track_id, any_value(change) AS change
FROM entries GROUP BY source, playlist_id, changed_at, track_id HAVING count(*) = 1
