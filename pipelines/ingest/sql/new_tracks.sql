-- Each detail is the latest one given: a file that lacks a detail does not erase it, and nor does an older
-- snapshot. A staged row's `stored_at` is its snapshot's date.
WITH known AS (
    SELECT * EXCLUDE (stored_at) FROM tracks SEMI JOIN staged_tracks USING (track_id)
), last_seen AS (
    SELECT track_id, max(observed_at)::DATE::TIMESTAMP AS seen_at
    FROM (
        SELECT unnest(track_ids) AS track_id, observed_at FROM stored.playlist_snapshots
        WHERE observed_at > (SELECT min(stored_at)::TIMESTAMP FROM staged_tracks)
    ) SEMI JOIN known USING (track_id) GROUP BY track_id
), mentions AS (
    SELECT * REPLACE (coalesce(seen_at, '-infinity') AS seen_at), -1 AS arrival
    FROM known LEFT JOIN last_seen USING (track_id)
    UNION ALL BY NAME
    SELECT * EXCLUDE (stored_at, origin), coalesce(stored_at::TIMESTAMP, 'infinity') AS seen_at FROM staged_tracks
), ranked AS (
    SELECT * EXCLUDE (seen_at, arrival), row_number() OVER (ORDER BY seen_at, arrival) AS rank FROM mentions
), changed AS (
    SELECT track_id, arg_max(COLUMNS(* EXCLUDE (track_id, rank)), rank) FROM ranked GROUP BY track_id
    EXCEPT
    SELECT * FROM known
)
FROM changed
JOIN (SELECT track_id, arg_max(origin, arrival) AS origin FROM staged_tracks GROUP BY track_id) USING (track_id)
ORDER BY track_id
