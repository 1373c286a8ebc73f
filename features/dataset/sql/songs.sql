-- The distinct songs of each row of `compared`. Songs are numbered from the rarest up.
CREATE OR REPLACE TEMP TABLE songs AS
WITH named AS (
    SELECT track_id, isrc, coalesce(same_as, track_id) AS matched,
        coalesce('song ' || song_key, 'track ' || track_id) AS name
    FROM tracks LEFT JOIN track_aliases USING (track_id)
), by_match AS (
    SELECT *, min(name) OVER (PARTITION BY matched) AS song FROM named
), by_isrc AS (
    SELECT track_id, name, min(song) OVER (PARTITION BY coalesce('isrc ' || isrc, name)) AS song FROM by_match
), by_name AS (
    SELECT track_id, min(song) OVER (PARTITION BY name) AS song FROM by_isrc
), members AS MATERIALIZED (
    SELECT DISTINCT source, playlist_id, coalesce(song, 'track ' || track_id) AS song
    FROM playlist_tracks SEMI JOIN compared USING (source, playlist_id) LEFT JOIN by_name USING (track_id)
), numbered AS (
    SELECT song, row_number() OVER (ORDER BY count(*), song)::INT AS number FROM members GROUP BY song
)
SELECT source, playlist_id, list_sort(list(number)) AS songs
FROM members JOIN numbered USING (song) GROUP BY source, playlist_id
