-- Each playlist that needs an editor in the language $1, or has had one. $2 is whether that is the first language.
WITH dismissed AS (
    SELECT source, playlist_id, description, unnest(dismissed_claims) AS claim
    FROM caption_reviews WHERE decision = 'dismissed' AND NOT is_undone
), flagged AS (
    SELECT source, playlist_id, max(sureness) AS sureness,
        list({'claim': claim, 'kind': kind, 'reason': reason} ORDER BY sureness DESC) AS issues
    FROM caption_issues JOIN playlists USING (source, playlist_id)
    ANTI JOIN dismissed USING (source, playlist_id, description, claim)
    WHERE $2 GROUP BY ALL
), in_force AS (
    SELECT source, playlist_id, needs_review, approved_at, {'title': title, 'description': description} AS approved
    FROM approved_captions WHERE language = $1
)
SELECT source, playlist_id, title, description, owner, n_tracks, approved, approved_at, issues, CASE
        WHEN needs_review THEN 'moved'
        -- The approved caption has been published, and the tracks have changed under it.
        WHEN issues IS NOT NULL AND description = approved.description AND playlists.stored_at > approved_at THEN 'stale'
        WHEN approved IS NOT NULL THEN 'approved'
        WHEN description IS NULL OR NOT $2 THEN 'undescribed'
        WHEN issues IS NOT NULL THEN 'stale'
        ELSE 'described'
    END AS state
FROM playlists LEFT JOIN flagged USING (source, playlist_id) LEFT JOIN in_force USING (source, playlist_id)
WHERE n_tracks > 0 AND coalesce(source = $3 AND playlist_id = $4, true)
ORDER BY list_position(['stale', 'moved', 'undescribed'], state), sureness DESC, source, playlist_id
