-- The described playlists that the filter dropped: at most $1 of `total`.
SELECT *, count(*) OVER () AS total
FROM standings WHERE NOT is_kept AND standing NOT IN ('waiting', 'no_description')
ORDER BY title, source, playlist_id
LIMIT $1
