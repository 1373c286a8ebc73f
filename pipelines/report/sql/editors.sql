SELECT * FROM editor_scores WHERE run_id = ? AND part = 'full' AND metric = 'cider'
ORDER BY n_playlists DESC, owner, test_set LIMIT 30
