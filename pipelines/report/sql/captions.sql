-- A run's predictions beside the editors' text, then its suggestions. At most $2 rows.
WITH written AS (
    SELECT source, playlist_id, title, description, reference FROM predictions WHERE run_id = $1
    UNION ALL
    SELECT source, playlist_id, title, description, NULL FROM suggested_captions WHERE run_id = $1
)
SELECT
    written.title, written.description,
    coalesce(trim(regexp_extract(reference, '^<title>(.*)<description>', 1)), playlists.title, playlist_id)
        AS real_title,
    trim(regexp_extract(reference, '<description>(.*)$', 1)) AS real_description
FROM written LEFT JOIN playlists USING (source, playlist_id)
ORDER BY reference IS NULL, md5(playlist_id)
LIMIT $2
