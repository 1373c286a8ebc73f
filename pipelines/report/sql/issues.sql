-- Published captions that their tracks contradict: at most $1 of `total`. One that has changed since is left out.
SELECT source, playlist_id, title, description, list(claim || ': ' || reason ORDER BY claim) AS reasons,
    count(*) OVER () AS total
FROM caption_issues JOIN standings USING (source, playlist_id)
WHERE standing != 'waiting'
GROUP BY source, playlist_id, title, description
ORDER BY count(*) DESC, source, playlist_id
LIMIT $1
