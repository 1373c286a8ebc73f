-- The suggestions for playlists that still lack a description, the most confident first: at most $1 of `total`.
SELECT source, playlist_id, suggested.title, suggested.description, confidence, evidence, standings.title AS playlist,
    standing = 'waiting' AS is_behind, count(*) OVER () AS total
FROM suggested_captions AS suggested JOIN standings USING (source, playlist_id)
WHERE standings.description IS NULL OR standing = 'no_description'
ORDER BY confidence DESC NULLS LAST, source, playlist_id
LIMIT $1
