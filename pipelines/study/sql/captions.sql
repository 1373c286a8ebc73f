-- The test playlists that every model has captioned, with their first $1 tracks. The models are those of the
-- latest comparison but for its ablations, or else the latest run of each kind.
WITH compared AS (
    SELECT source, playlist_id, model, prediction, reference FROM comparison_predictions
    WHERE run_id IN (SELECT unnest(run_ids) FROM comparison_scores) AND model NOT LIKE 'playntell-%'
), written AS (
    FROM compared
    UNION ALL
    SELECT source, playlist_id, model, prediction, reference FROM predictions
    WHERE NOT EXISTS (FROM compared) AND run_id IN (SELECT arg_max(run_id, stored_at) FROM training_runs GROUP BY model)
), shown AS (
    SELECT source, playlist_id, list({'title': coalesce(title, track_id), 'artist': artist} ORDER BY position) AS tracks
    FROM playlist_tracks JOIN tracks USING (track_id) WHERE position <= $1 GROUP BY source, playlist_id
)
SELECT
    any_value(tracks) AS tracks, min(reference) AS reference,
    list(model ORDER BY model) AS models, list(prediction ORDER BY model) AS predictions
FROM written JOIN shown USING (source, playlist_id)
GROUP BY source, playlist_id
HAVING count(*) = (SELECT count(DISTINCT model) FROM written)
ORDER BY source, playlist_id
