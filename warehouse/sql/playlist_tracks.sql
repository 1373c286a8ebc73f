SELECT source, playlist_id, unnest(range(1, n_tracks + 1)) AS position, unnest(track_ids) AS track_id
FROM playlists
