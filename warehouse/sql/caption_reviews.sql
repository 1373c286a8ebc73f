SELECT *, coalesce(list_contains(list(undoes) OVER (PARTITION BY source, playlist_id, language), stored_at), false) AS is_undone
FROM stored.caption_reviews
