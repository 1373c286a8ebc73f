-- Counts are placed in time as snapshots are. A dated one is kept even if it changes nothing.
WITH placed AS (
    SELECT *, observed_at IS NULL OR coalesce(
        observed_at::TIMESTAMP = latest_at::DATE AND observed_at::TIMESTAMP < latest_at, false
    ) AS is_newest
    FROM staged_playlist_followers LEFT JOIN (
        SELECT source, playlist_id, max(observed_at) AS latest_at, arg_max(followers, observed_at) AS latest
        FROM playlist_followers GROUP BY ALL
    ) USING (source, playlist_id)
    QUALIFY row_number() OVER (PARTITION BY source, playlist_id, observed_at ORDER BY arrival DESC) = 1
)
SELECT source, playlist_id, followers,
    if(is_newest, greatest(coalesce(observed_at, now()), latest_at + INTERVAL 1 MICROSECOND), observed_at) AS observed_at
FROM (SELECT *, observed_at::TIMESTAMP AS dated FROM placed)
ANTI JOIN (SELECT *, observed_at AS dated FROM playlist_followers) USING (source, playlist_id, dated, followers)
WHERE NOT is_newest OR followers IS DISTINCT FROM latest
