WITH asked AS (
    -- A plain cast would drop a zone, or turn the time into the client's own.
    SELECT CASE
        WHEN regexp_matches("time"::VARCHAR, ':\d\d[\d.]* ?[+-]\d\d')
            THEN make_timestamp(epoch_us("time"::VARCHAR::TIMESTAMPTZ))
        ELSE "time"::TIMESTAMP
    END AS utc
), counted AS (
    SELECT source, playlist_id, arg_max(followers, observed_at) AS followers
    FROM playlist_followers, asked WHERE observed_at <= utc GROUP BY ALL
)
SELECT * EXCLUDE (valid_from, valid_to, utc) FROM playlist_history LEFT JOIN counted USING (source, playlist_id), asked
WHERE valid_from <= utc AND (valid_to IS NULL OR valid_to > utc)
