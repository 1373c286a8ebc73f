-- The tracks that a playlist has gained and lost since its caption was approved ($3), or else first published.
WITH own AS (FROM playlist_history WHERE source = $1 AND playlist_id = $2),
today AS (FROM own WHERE valid_to IS NULL),
before AS (
    SELECT unnest(coalesce(
        (SELECT any_value(track_ids) FROM caption_reviews WHERE source = $1 AND playlist_id = $2 AND stored_at = $3::TIMESTAMP),
        (SELECT arg_min(track_ids, valid_from) FROM own WHERE description = (SELECT description FROM today))
    )) AS track_id
), now AS (SELECT unnest(track_ids) AS track_id FROM today WHERE EXISTS (FROM before))
SELECT change, artist, title
FROM (SELECT *, 'left' AS change FROM (FROM before EXCEPT FROM now) UNION ALL SELECT *, 'joined' FROM (FROM now EXCEPT FROM before))
JOIN tracks USING (track_id) ORDER BY ALL
