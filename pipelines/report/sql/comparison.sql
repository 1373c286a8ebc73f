-- A row per model in each of the comparison's tables.
WITH costs AS (
    SELECT model, count(*) AS folds, avg(best_seconds) AS best_seconds, any_value(modalities) AS modalities,
        max((settings ->> '$.training.max_minutes')::DOUBLE) AS max_minutes
    FROM comparison_runs WHERE run_id IN (SELECT unnest(run_ids) FROM comparison_scores) GROUP BY model
)
SELECT * FROM (
    SELECT test_set, subset, part, model, max(n_playlists) AS n_playlists,
        list({'metric': metric, 'value': value, 'low': low, 'high': high, 'p_value': p_value,
            'playntell_value': playntell_value, 'scorer': scorer}) AS scores
    FROM comparison_scores GROUP BY ALL
) JOIN costs USING (model)
ORDER BY test_set DESC, subset, part != 'full', part DESC
