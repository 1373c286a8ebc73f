-- The test playlists that every model has captioned, with those of their tracks that have a title or an artist.
-- The models are those of the latest comparison but for its ablations, or else the latest run of each kind.
WITH compared AS (
    SELECT source, playlist_id, model, prediction, reference, stored_at FROM comparison_predictions
    WHERE run_id IN (SELECT unnest(run_ids) FROM comparison_scores) AND model NOT LIKE 'playntell-%'
), written AS (
    FROM compared
    UNION ALL
    SELECT source, playlist_id, model, prediction, reference, stored_at FROM predictions
    WHERE NOT EXISTS (FROM compared) AND run_id IN (
        SELECT arg_max(run_id, stored_at) FROM training_runs SEMI JOIN predictions USING (run_id) GROUP BY model
    )
), seen AS (
    -- The tracks that a playlist had when its caption was stored. An import may have changed them since.
    SELECT source, playlist_id, model, prediction, reference, written.stored_at, track_ids
    FROM written JOIN stored.playlist_snapshots AS snapshot USING (source, playlist_id) SEMI JOIN playlists USING (source, playlist_id)
    WHERE snapshot.stored_at <= written.stored_at
    QUALIFY row_number() OVER (PARTITION BY source, playlist_id, model ORDER BY observed_at DESC, snapshot.stored_at DESC) = 1
), captioned AS (
    SELECT source, playlist_id, track_ids, arg_max(reference, stored_at) AS reference,
        list(model ORDER BY model) AS models, list(prediction ORDER BY model) AS predictions
    FROM seen GROUP BY source, playlist_id, track_ids
    HAVING count(*) = (SELECT count(DISTINCT model) FROM written)
), named AS (
    -- Neither a track's id nor a title that is a path may reach a rater: they can name the operator's files.
    SELECT track_id, coalesce(artists, []) AS artists,
        if(regexp_matches(title, '^([a-z]:[/\\]|[/\\~]|\w+:/).*\.\w{2,4}$', 'i'), NULL, title) AS title
    FROM tracks
)
SELECT reference, models, predictions,
    list({'title': title, 'artists': artists} ORDER BY position) FILTER (title NOTNULL OR artists != []) AS tracks
FROM (SELECT *, unnest(track_ids) AS track_id, generate_subscripts(track_ids, 1) AS position FROM captioned)
JOIN named USING (track_id)
GROUP BY source, playlist_id, reference, models, predictions
ORDER BY source, playlist_id
