-- Each detail is the last one given: a file that lacks a detail does not erase it.
WITH known AS (
    SELECT * EXCLUDE (stored_at) FROM tracks SEMI JOIN staged_tracks USING (track_id)
), mentions AS (
    SELECT *, -1 AS arrival FROM known
    UNION ALL BY NAME
    SELECT * EXCLUDE (stored_at) FROM staged_tracks
)
SELECT track_id, arg_max(COLUMNS(* EXCLUDE (track_id, arrival)), arrival) FROM mentions GROUP BY track_id
EXCEPT
SELECT * FROM known
ORDER BY track_id
