-- What the snapshots in `fetched` would take from a source. Tracks that are replaced are not lost.
WITH compared AS (
    SELECT old.playlist_id, unnest([
        {what: 'playlists', had: 1, has: (NOT coalesce(new.gone, false))::BIGINT},
        {what: 'tracks', had: old.n_tracks, has: coalesce(len(new.track_ids), old.n_tracks)},
        {
            what: 'descriptions',
            had: (old.description IS NOT NULL)::BIGINT,
            has: (new.playlist_id IS NULL OR new.description IS NOT NULL)::BIGINT
        }
    ], recursive := true)
    FROM playlists AS old LEFT JOIN fetched AS new USING (source, playlist_id)
    WHERE source = $1
)
SELECT
    what,
    sum(greatest(had - has, 0)) / nullif(sum(had), 0) AS share,
    list(playlist_id ORDER BY playlist_id) FILTER (has < had) AS playlist_ids
FROM compared GROUP BY what ORDER BY what = 'playlists' DESC, what DESC
