SELECT source, playlist_id, observed_at, arg_max(followers, stored_at) AS followers, max(stored_at) AS stored_at
FROM stored.playlist_followers GROUP BY ALL
