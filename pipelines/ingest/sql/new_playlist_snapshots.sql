-- A dated snapshot is kept even if it changes nothing, since an earlier one may arrive later.
-- So is one that comes from another file than before, so that this file can correct it.
WITH last_given AS (
    SELECT * FROM staged_playlist_snapshots
    QUALIFY row_number() OVER (PARTITION BY source, playlist_id, observed_at ORDER BY arrival DESC) = 1
), known AS (
    SELECT source, playlist_id, observed_at, arg_max(content_hash, stored_at) AS content_hash,
        arg_max_null(origin, stored_at) AS origin
    FROM stored.playlist_snapshots GROUP BY ALL
), latest AS (
    SELECT source, playlist_id, max(observed_at) AS latest_at, arg_max(content_hash, observed_at) AS latest_hash,
        arg_max_null(origin, observed_at) AS latest_origin
    FROM known GROUP BY ALL
), placed AS (
    -- One without a date is the newest, whatever the clock says. So is one dated by the newest's day alone.
    SELECT *, observed_at IS NULL OR coalesce(
        observed_at::TIMESTAMP = latest_at::DATE AND observed_at::TIMESTAMP < latest_at, false
    ) AS is_newest
    FROM last_given LEFT JOIN latest USING (source, playlist_id)
)
SELECT new.* EXCLUDE (latest_at, latest_hash, latest_origin, is_newest) REPLACE (
    if(is_newest, greatest(coalesce(new.observed_at, now()), latest_at + INTERVAL 1 MICROSECOND), new.observed_at)
    AS observed_at
), known.source NOTNULL OR (is_newest AND new.content_hash IS NOT DISTINCT FROM latest_hash) AS is_only_moved
FROM placed AS new
LEFT JOIN known
    ON new.source = known.source AND new.playlist_id = known.playlist_id
    AND new.content_hash = known.content_hash AND new.observed_at::TIMESTAMP = known.observed_at
WHERE NOT is_only_moved OR (new.origin NOTNULL AND new.origin IS DISTINCT FROM if(is_newest, latest_origin, known.origin))
ORDER BY new.source, new.playlist_id, observed_at
