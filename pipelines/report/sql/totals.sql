SELECT
    count(*) AS playlists,
    (SELECT count(DISTINCT track_id) FROM playlist_tracks) AS tracks,
    count(*) FILTER (source = 'synthetic') AS synthetic,
    count(*) FILTER (is_kept) AS kept,
    count(*) FILTER (standing = 'train') AS train,
    count(*) FILTER (standing = 'validation') AS validation,
    count(*) FILTER (standing = 'test') AS test,
    count(*) FILTER (standing = 'waiting') AS waiting
FROM standings
