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
    -- One number ranks them by date and then by arrival, which spares a sort.
    SELECT * EXCLUDE (seen_at), epoch_us(coalesce(seen_at, '0001-01-01'))::HUGEINT * 4294967296 - 1 AS rank
    FROM known LEFT JOIN last_seen USING (track_id)
    UNION ALL BY NAME
    SELECT * EXCLUDE (stored_at, origin, arrival),
        epoch_us(coalesce(stored_at::TIMESTAMP, '9999-01-01'))::HUGEINT * 4294967296 + arrival AS rank
    FROM staged_tracks
), merged AS (
    SELECT track_id, arg_max(COLUMNS(* EXCLUDE (track_id, rank)), rank) FROM mentions GROUP BY track_id
)
FROM merged ANTI JOIN known ON merged.track_id = known.track_id AND merged IS NOT DISTINCT FROM known
JOIN (SELECT track_id, arg_max(origin, arrival) AS origin FROM staged_tracks GROUP BY track_id) USING (track_id)
ORDER BY track_id
