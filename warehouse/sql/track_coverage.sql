SELECT
    track_id,
    coalesce(previews.status, 'pending') AS audio_status,
    CASE WHEN track_id IN (SELECT track_id FROM track_tags) THEN 'ok' ELSE 'no_match' END AS tag_status
FROM tracks LEFT JOIN previews USING (track_id)
