SELECT
    (SELECT count(*) FROM playlists) AS playlists,
    (SELECT count(DISTINCT track_id) FROM playlist_tracks) AS tracks,
    (SELECT count(*) FROM playlists WHERE source = 'synthetic') AS synthetic,
    count(*) FILTER (split = 'train') AS train,
    count(*) FILTER (split = 'validation') AS validation,
    count(*) FILTER (split = 'test') AS test
FROM dataset
