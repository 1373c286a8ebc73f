WITH subjects AS (
    SELECT row, track_id, unnest(['track', 'song', 'album', 'release', 'artist']) AS scope,
        unnest([self, song_key, album_key, release_key, artist_key]) AS subject
    FROM (SELECT track_id, track_id AS self FROM numbered UNION ALL SELECT track_id, same_as FROM track_aliases)
    JOIN numbered USING (track_id)
    JOIN (SELECT track_id AS self, song_key, album_key, release_key, artist_key FROM tracks) USING (self)
), spans AS (
    SELECT row, tag AS name, min(coalesce(epoch_us(observed_at), -$1)) AS since, $1 + 1 AS until
    FROM track_tags JOIN numbered USING (track_id) GROUP BY row, tag
    UNION ALL
    -- The view has only the tags that hold now.
    SELECT row, tag, epoch_us(observed_at), epoch_us(ended_at)
    FROM subjects JOIN (FROM stored.tags WHERE ended_at IS NOT NULL) USING (scope, subject)
    WHERE (track_id, lower(tag)) NOT IN (SELECT (track_id, tag) FROM stored.deletions WHERE track_id IS NOT NULL)
)
-- Spans of one tag may overlap, so each starts where the earlier ones end.
FROM (
    SELECT row, name, greatest(since, max(until) OVER (
        PARTITION BY row, name ORDER BY since, until ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )) AS since, until
    FROM spans
)
WHERE since < until ORDER BY row, name, since
