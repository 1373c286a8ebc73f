-- A dated snapshot is kept even if it changes nothing, since an earlier one may arrive later.
WITH last_given AS (
    SELECT * FROM staged_playlist_snapshots
    QUALIFY row_number() OVER (PARTITION BY source, playlist_id, observed_at ORDER BY arrival DESC) = 1
), known AS (
    SELECT source, playlist_id, observed_at, arg_max(content_hash, stored_at) AS content_hash
    FROM stored.playlist_snapshots GROUP BY ALL
), latest AS (
    SELECT source, playlist_id, max(observed_at) AS latest_at, arg_max(content_hash, observed_at) AS latest_hash
    FROM known GROUP BY ALL
), placed AS (
    -- One without a date is the newest, whatever the clock says. So is one dated by the newest's day alone.
    SELECT *, observed_at IS NULL OR coalesce(
        observed_at::TIMESTAMP = latest_at::DATE AND observed_at::TIMESTAMP < latest_at, false
    ) AS is_newest
    FROM last_given LEFT JOIN latest USING (source, playlist_id)
)
SELECT new.* EXCLUDE (latest_at, latest_hash, is_newest) REPLACE (
    if(is_newest, greatest(coalesce(new.observed_at, now()), latest_at + INTERVAL 1 MICROSECOND), new.observed_at)
    AS observed_at
)
FROM placed AS new
ANTI JOIN known
    ON new.source = known.source AND new.playlist_id = known.playlist_id
    AND new.content_hash = known.content_hash AND new.observed_at::TIMESTAMP = known.observed_at
WHERE NOT (is_newest AND content_hash IS NOT DISTINCT FROM latest_hash)
ORDER BY source, playlist_id, observed_at
