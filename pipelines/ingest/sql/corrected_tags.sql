-- The stored tags that their origin now leaves out, where it gives the same subject others, or says that it has none.
-- A playlist's older snapshot corrects nothing.
WITH said AS (
    SELECT scope, subject, origin, max(coalesce(observed_at, now()))::TIMESTAMP AS said_at
    FROM staged_tags WHERE origin IS NOT NULL GROUP BY ALL
), newest AS (
    SELECT md5(concat_ws(chr(31), 'playlist', source, playlist_id))[:16] AS origin, max(observed_at)::DATE AS day
    FROM stored.playlist_snapshots GROUP BY ALL
)
SELECT scope, subject, kind, tag, provider, origin, said_at
FROM (FROM stored.tags WHERE ended_at IS NULL) JOIN said USING (scope, subject, origin)
ANTI JOIN staged_tags USING (scope, subject, kind, tag, origin)
LEFT JOIN newest USING (origin)
WHERE coalesce(observed_at <= said_at, true) AND coalesce(least(day, today()) <= said_at OR day IS NULL, true)
UNION ALL
-- A tag that has no origin passes to the first that gives it again, from as early a date. Its own row then goes.
SELECT DISTINCT scope, subject, kind, tag, provider, old.origin, coalesce(old.observed_at, now()::TIMESTAMP)
FROM stored.tags AS old JOIN staged_tags AS new USING (scope, subject, kind, tag, provider)
WHERE old.origin ISNULL AND new.origin NOTNULL AND old.ended_at ISNULL
    AND coalesce(new.observed_at::TIMESTAMP, '-infinity') <= coalesce(old.observed_at, '-infinity')
