-- The distinct songs of each row of `compared`. Songs are numbered from the rarest up.
CREATE OR REPLACE TEMP TABLE songs AS
WITH named AS MATERIALIZED (
    SELECT track_id, isrc, coalesce(same_as, track_id) AS matched,
        coalesce('song ' || song_key, 'track ' || track_id) AS name
    FROM tracks LEFT JOIN track_aliases USING (track_id)
), by_match AS (
    -- Only the few tracks that share a match or an ISRC can take another's name.
    SELECT *, min(name) OVER (PARTITION BY matched) AS song FROM named
    WHERE matched IN (SELECT same_as FROM track_aliases)
        OR isrc IN (SELECT isrc FROM named GROUP BY isrc HAVING count(*) > 1)
), by_isrc AS (
    SELECT name, min(song) OVER (PARTITION BY coalesce('isrc ' || isrc, name)) AS song FROM by_match
), by_name AS (
    SELECT track_id, coalesce(song, name) AS song
    FROM named LEFT JOIN (SELECT name, min(song) AS song FROM by_isrc GROUP BY name) USING (name)
), members AS MATERIALIZED (
    SELECT DISTINCT source, playlist_id, coalesce(song, 'track ' || track_id) AS song
    FROM playlist_tracks SEMI JOIN compared USING (source, playlist_id) LEFT JOIN by_name USING (track_id)
), numbered AS (
    SELECT song, row_number() OVER (ORDER BY count(*), song)::INT AS number FROM members GROUP BY song
)
SELECT source, playlist_id, list_sort(list(number)) AS songs
FROM members JOIN numbered USING (song) GROUP BY source, playlist_id
