-- Of the rows in `new_snapshots`: those that are older than what is stored, and those that replace a playlist
-- with which they have neither a title nor a track in common.
SELECT
    list(playlist_id ORDER BY playlist_id) FILTER (new.observed_at::TIMESTAMP < old.observed_at) AS older,
    list(playlist_id ORDER BY playlist_id) FILTER (
        new.observed_at::TIMESTAMP >= old.observed_at AND NOT new.gone AND len(old.track_ids) > 0
        AND NOT coalesce(new.title = old.title, false) AND NOT list_has_any(new.track_ids, old.track_ids)
    ) AS unrelated
FROM (FROM new_snapshots WHERE NOT is_only_moved QUALIFY observed_at = max(observed_at) OVER (PARTITION BY source, playlist_id)) AS new
JOIN playlists AS old USING (source, playlist_id)
