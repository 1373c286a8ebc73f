-- A tag is news if its origin was not known to give it so early. No date is the earliest.
WITH earliest AS (
    SELECT * FROM staged_tags WHERE arrival IN (
        SELECT arg_min(arrival, coalesce(observed_at, '-infinity')) FROM staged_tags WHERE tag != ''
        GROUP BY scope, subject, kind, tag, provider, origin
    )
)
SELECT * FROM earliest AS new
ANTI JOIN stored.tags AS old
    ON new.scope = old.scope AND new.subject = old.subject AND new.kind = old.kind
    AND new.tag = old.tag AND new.provider = old.provider
    AND new.origin IS NOT DISTINCT FROM old.origin
    AND coalesce(old.observed_at, '-infinity') <= coalesce(new.observed_at::TIMESTAMP, '-infinity')
    AND coalesce(new.observed_at::TIMESTAMP < old.ended_at, old.ended_at IS NULL)
ORDER BY subject
