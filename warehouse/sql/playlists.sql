SELECT * FROM playlist_history LEFT JOIN (
    SELECT source, playlist_id, arg_max(followers, observed_at) AS followers FROM playlist_followers GROUP BY ALL
) USING (source, playlist_id)
WHERE valid_to IS NULL
