-- The test captions of run $1 beside the editors' own, in no telling order: at most $2 of `total`.
SELECT source, playlist_id, title, description, confidence, evidence, reference, count(*) OVER () AS total
FROM predictions WHERE run_id = $1
ORDER BY md5(playlist_id), source
LIMIT $2
