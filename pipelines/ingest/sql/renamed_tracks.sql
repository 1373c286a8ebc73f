-- Staged tracks that have another title or artist than the first track of their id, stored or staged,
-- unless they come from the file that gave it. In a staged row, `stored_at` is its snapshot's date.
WITH mentions AS (
    SELECT track_id, title, artist, isrc, in_catalogue, origin, epoch_us(stored_at) AS day, arrival
    FROM staged_tracks WHERE coalesce(title, artist) NOTNULL
    UNION ALL BY NAME
    SELECT track_id, title, artist, isrc, in_catalogue, -1 AS arrival
    FROM tracks SEMI JOIN staged_tracks USING (track_id) WHERE coalesce(title, artist) NOTNULL
), firsts AS (
    SELECT DISTINCT ON (track_id) * FROM mentions ORDER BY track_id, arrival
), pairs AS (
    -- Two rows of one file clash too, unless they are of two dates.
    SELECT track_id, new.origin, old, new,
        coalesce(lower(old.title) != lower(new.title) OR lower(old.artist) != lower(new.artist), false) AS differs,
        avg((NOT differs)::INT) OVER (PARTITION BY new.origin) AS share_agreeing
    FROM firsts AS old JOIN mentions AS new USING (track_id)
    WHERE new.arrival > old.arrival AND (old.origin IS DISTINCT FROM new.origin OR old.day IS NOT DISTINCT FROM new.day)
), held AS (
    -- The tracks of the stored playlists that this import corrects. One with no origin may be this file's.
    SELECT track_id, bool_or(is_own) AS is_own
    FROM (
        SELECT unnest(old.track_ids) AS track_id, coalesce(old.origin = new.origin, true) AS is_own
        FROM stored.playlist_snapshots AS old JOIN (SELECT DISTINCT * FROM staged_playlists) AS new USING (playlist_id)
        WHERE old.source = $1 AND (old.origin = new.origin OR old.raw_title IS NOT DISTINCT FROM new.raw_title)
    ) GROUP BY track_id
)
SELECT track_id, old, new, share_agreeing,
    old.arrival < 0 AND (is_own NOTNULL OR coalesce(old.in_catalogue AND new.in_catalogue, false)) AS is_held
FROM pairs LEFT JOIN held USING (track_id)
WHERE differs AND (old.arrival >= 0 OR (is_own IS NOT true AND NOT EXISTS (
    FROM stored.tracks AS given WHERE given.track_id = pairs.track_id AND given.origin = pairs.origin
)))
ORDER BY new.arrival
