-- What the snapshots in `fetched` would take from a source. Tracks that are replaced are not lost.
-- A late file is compared with the playlists of its own time.
WITH newest AS (
    SELECT *, coalesce(observed_at::TIMESTAMP, 'infinity') AS seen_at FROM fetched
    QUALIFY row_number() OVER (PARTITION BY source, playlist_id ORDER BY seen_at DESC, arrival DESC) = 1
), held AS (
    SELECT * FROM playlist_history, (SELECT max(seen_at) AS moment FROM newest)
    WHERE valid_from <= moment AND (valid_to IS NULL OR valid_to > moment)
), compared AS (
    SELECT old.playlist_id, unnest([
        {what: 'playlists', had: 1, has: (NOT coalesce(new.gone, false))::BIGINT},
        {what: 'tracks', had: old.n_tracks, has: coalesce(len(new.track_ids), old.n_tracks)},
        {
            what: 'descriptions',
            had: (old.description IS NOT NULL)::BIGINT,
            has: (new.playlist_id IS NULL OR new.description IS NOT NULL)::BIGINT
        }
    ], recursive := true)
    FROM held AS old
    LEFT JOIN newest AS new ON (old.source, old.playlist_id) = (new.source, new.playlist_id) AND seen_at >= valid_from
    WHERE old.source = $1
)
SELECT
    what,
    sum(greatest(had - has, 0)) / nullif(sum(had), 0) AS share,
    list(playlist_id ORDER BY playlist_id) FILTER (has < had) AS playlist_ids
FROM compared GROUP BY what ORDER BY what = 'playlists' DESC, what DESC
