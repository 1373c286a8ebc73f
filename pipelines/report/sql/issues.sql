-- Published captions that their tracks contradict: at most $1 of `total`.
SELECT coalesce(title, playlist_id) AS title, description, list(reason ORDER BY claim) AS reasons,
    count(*) OVER () AS total
FROM caption_issues JOIN playlists USING (source, playlist_id)
GROUP BY source, playlist_id, title, description
ORDER BY count(*) DESC, source, playlist_id
LIMIT $1
