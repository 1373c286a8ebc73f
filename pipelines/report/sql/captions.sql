-- The predictions of run $1 beside the editors' text, then the suggestions, which need no run. At most $2 rows.
WITH written AS (
    SELECT source, playlist_id, title, description, confidence, evidence, reference
    FROM predictions WHERE run_id = $1
    UNION ALL
    SELECT source, playlist_id, title, description, confidence, evidence, NULL FROM suggested_captions
)
SELECT
    written.title, written.description, confidence, evidence,
    coalesce(trim(regexp_extract(reference, '^<title>(.*)<description>', 1)), playlists.title, playlist_id)
        AS real_title,
    trim(regexp_extract(reference, '<description>(.*)$', 1)) AS real_description
FROM written LEFT JOIN playlists USING (source, playlist_id)
ORDER BY reference IS NULL, md5(playlist_id)
LIMIT $2
