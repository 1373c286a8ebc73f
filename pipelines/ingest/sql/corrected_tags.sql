-- The stored tags that their origin now leaves out, where it gives the same subject others, or says that it has none.
-- A playlist's older snapshot corrects nothing.
WITH said AS (
    SELECT scope, subject, origin, max(coalesce(observed_at, now()))::TIMESTAMP AS said_at
    FROM staged_tags WHERE origin IS NOT NULL GROUP BY ALL
), newest AS (
    SELECT md5(concat_ws(chr(31), 'playlist', source, playlist_id))[:16] AS origin, max(observed_at)::DATE AS day
    FROM stored.playlist_snapshots GROUP BY ALL
)
SELECT scope, subject, kind, tag, origin, said_at
FROM (FROM stored.tags WHERE ended_at IS NULL) JOIN said USING (scope, subject, origin)
ANTI JOIN staged_tags USING (scope, subject, kind, tag, origin)
LEFT JOIN newest USING (origin)
WHERE coalesce(observed_at <= said_at, true) AND coalesce(least(day, today()) <= said_at OR day IS NULL, true)
