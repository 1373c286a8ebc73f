-- A tag is news if it was not known, or not known to hold so early. No date is the earliest.
WITH earliest AS (
    SELECT DISTINCT ON (scope, subject, kind, tag, provider) * FROM staged_tags
    ORDER BY scope, subject, kind, tag, provider, observed_at NULLS FIRST
)
SELECT * FROM earliest AS new
ANTI JOIN stored.tags AS old
    ON new.scope = old.scope AND new.subject = old.subject AND new.kind = old.kind
    AND new.tag = old.tag AND new.provider = old.provider
    AND coalesce(old.observed_at, '-infinity') <= coalesce(new.observed_at::TIMESTAMP, '-infinity')
