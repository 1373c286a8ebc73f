-- The approved captions that a language model may be shown. $1 lists the sources that only test.
SELECT source, playlist_id, language, owner, {'title': approved.title, 'description': approved.description} AS caption
FROM approved_captions AS approved JOIN playlists USING (source, playlist_id)
ANTI JOIN (FROM dataset WHERE split != 'train') USING (playlist_id)
WHERE n_tracks > 0 AND NOT list_contains($1::VARCHAR[], lower(source))
QUALIFY row_number() OVER (PARTITION BY language ORDER BY approved_at DESC, source, playlist_id) <= 200
ORDER BY approved_at DESC, source, playlist_id
