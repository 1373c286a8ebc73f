-- A dated snapshot is kept even if it changes nothing, since an earlier one may arrive later.
WITH last_given AS (
    SELECT * FROM staged_playlist_snapshots
    QUALIFY row_number() OVER (PARTITION BY source, playlist_id, observed_at ORDER BY arrival DESC) = 1
), known AS (
    SELECT source, playlist_id, observed_at, arg_max(content_hash, stored_at) AS content_hash
    FROM stored.playlist_snapshots GROUP BY ALL
    UNION ALL
    SELECT source, playlist_id, NULL, content_hash FROM playlists
)
SELECT new.* REPLACE (coalesce(new.observed_at, now()) AS observed_at)
FROM last_given AS new
ANTI JOIN known
    ON new.source = known.source AND new.playlist_id = known.playlist_id
    AND new.content_hash = known.content_hash
    AND new.observed_at::TIMESTAMP IS NOT DISTINCT FROM known.observed_at
ORDER BY new.source, new.playlist_id, new.observed_at
