-- The rows of `given` that change something. $1 and $2 are today's run and model, and $3 marks a stand-in's caption.
WITH in_force AS (  -- as a table's reader gives it, without no-break spaces
    SELECT * REPLACE (replace(title, chr(160), ' ') AS title, replace(description, chr(160), ' ') AS description), 'approved' AS decision
    FROM approved_captions
), rejected AS (
    FROM caption_reviews ANTI JOIN approved_captions USING (source, playlist_id, language, description)
    WHERE decision = 'rejected' AND NOT is_undone
), suggested AS (
    SELECT source, playlist_id, description, title AS suggested_title,
        CASE WHEN contains(evidence, $3) THEN 'linernotes' WHEN run_id = $1 THEN $2 ELSE model END AS writer
    FROM suggested_captions LEFT JOIN training_runs USING (run_id)
)
SELECT DISTINCT ON (source, playlist_id, language, decision, description)
    source, playlist_id, language, decision, given.title, given.description, writer AS model,
    given.title != suggested_title AS is_edited, if(decision = 'approved', playlists.track_ids, NULL) AS track_ids
FROM given ANTI JOIN in_force USING (source, playlist_id, language, decision, title, description)
ANTI JOIN rejected USING (source, playlist_id, language, decision, description)
LEFT JOIN suggested USING (source, playlist_id, description)
JOIN (SELECT source, playlist_id, track_ids FROM playlists) AS playlists USING (source, playlist_id)
