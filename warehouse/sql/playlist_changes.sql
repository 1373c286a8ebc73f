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
), moved AS (
    SELECT source, playlist_id, changed_at, track_id, any_value(change) AS change
    FROM entries GROUP BY source, playlist_id, changed_at, track_id HAVING count(*) = 1
), named AS (
    SELECT moved.*, unnest([coalesce(same_as, track_id), isrc, regexp_replace(song_key, ' [-(\[][^:(]*remaster[^:]*$', '')]) AS song
    FROM moved LEFT JOIN tracks USING (track_id) LEFT JOIN track_aliases USING (track_id)
)
-- A song that leaves under one id and joins under another has stayed.
SELECT source, playlist_id, changed_at, track_id, change FROM (
    SELECT *, min(change) OVER same != max(change) OVER same AS stayed FROM named WHERE song != ''
    WINDOW same AS (PARTITION BY source, playlist_id, changed_at, song)
) GROUP BY source, playlist_id, changed_at, track_id, change HAVING NOT bool_or(stayed)
