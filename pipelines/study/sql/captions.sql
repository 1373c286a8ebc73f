-- The test playlists that every model has captioned, with their first $1 tracks that have a title or an artist.
-- The models are those of the latest comparison but for its ablations, or else the latest run of each kind.
WITH compared AS (
    SELECT source, playlist_id, model, prediction, reference FROM comparison_predictions
    WHERE run_id IN (SELECT unnest(run_ids) FROM comparison_scores) AND model NOT LIKE 'playntell-%'
), written AS (
    FROM compared
    UNION ALL
    SELECT source, playlist_id, model, prediction, reference FROM predictions
    WHERE NOT EXISTS (FROM compared) AND run_id IN (
        SELECT arg_max(run_id, stored_at) FROM training_runs SEMI JOIN predictions USING (run_id) GROUP BY model
    )
), named AS (
    -- Neither a track's id nor a title that is a path may reach a rater: they can name the operator's files.
    SELECT track_id, artist,
        if(regexp_matches(title, '^([a-z]:[/\\]|[/\\~]|\w+:/).*\.\w{2,4}$', 'i'), NULL, title) AS title
    FROM tracks
), shown AS (
    SELECT source, playlist_id,
        (list({'title': title, 'artist': artist} ORDER BY position) FILTER (coalesce(title, artist) NOTNULL))[:$1] AS tracks
    FROM playlist_tracks JOIN named USING (track_id) SEMI JOIN written USING (source, playlist_id)
    GROUP BY source, playlist_id
)
SELECT
    any_value(tracks) AS tracks, min(reference) AS reference,
    list(model ORDER BY model) AS models, list(prediction ORDER BY model) AS predictions
FROM written JOIN shown USING (source, playlist_id)
GROUP BY source, playlist_id
HAVING count(*) = (SELECT count(DISTINCT model) FROM written)
ORDER BY source, playlist_id
