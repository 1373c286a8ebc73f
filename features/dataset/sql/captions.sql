-- Each playlist's own caption, and its approved one. An approved text that a CMS hands back is no one's own.
WITH texts AS (
    SELECT description, regexp_replace(lower(description), '[^\pL\pN]', '', 'g') AS letters, stored_at, is_approved
    FROM (SELECT description, stored_at, false AS is_approved FROM stored.playlist_snapshots
        UNION ALL SELECT description, stored_at, true FROM caption_reviews WHERE decision = 'approved' AND NOT is_undone)
), handed_back AS (FROM texts WHERE description NOTNULL QUALIFY arg_min(is_approved, stored_at) OVER (PARTITION BY letters))
SELECT DISTINCT ON (source, playlist_id, is_approved) * REPLACE (coalesce(title, '') AS title) FROM (
    SELECT source, playlist_id, title, description, description IN (SELECT description FROM handed_back) AS is_approved, NULL AS approved_at
    FROM playlists WHERE description NOTNULL
    UNION ALL SELECT source, playlist_id, title, description, true, approved_at FROM approved_captions WHERE language = 'en'
) JOIN artist_shares USING (source, playlist_id) ORDER BY approved_at NULLS LAST
