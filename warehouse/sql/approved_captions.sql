-- The latest approval that stands. Rejecting that very caption afterwards withdraws it.
WITH standing AS (FROM caption_reviews WHERE NOT is_undone), latest AS (
    FROM standing WHERE decision = 'approved'
    QUALIFY row_number() OVER (PARTITION BY source, playlist_id, language ORDER BY stored_at DESC) = 1
)
SELECT latest.*, latest.stored_at AS approved_at,
    len(list_intersect(latest.track_ids, now.track_ids))
        < 0.75 * greatest(len(list_distinct(latest.track_ids)), len(list_distinct(now.track_ids))) AS needs_review
FROM latest JOIN playlists AS now USING (source, playlist_id)
ANTI JOIN (FROM standing WHERE decision = 'rejected') AS later
    ON (later.source, later.playlist_id, later.language, later.description)
        = (latest.source, latest.playlist_id, latest.language, latest.description)
    AND later.stored_at > latest.stored_at
