-- Not counted here, so that a query that wants few playlists does not pay for all.
SELECT source, playlist_id, term
FROM (SELECT source, playlist_id, unnest(list_distinct(track_ids)) AS track_id FROM playlists)
JOIN (
    SELECT track_id, 'tag ' || lower(tag) AS term FROM track_tags
    UNION ALL
    SELECT track_id, coalesce('artist ' || artist_key, 'track ' || track_id) FROM tracks
) USING (track_id)
