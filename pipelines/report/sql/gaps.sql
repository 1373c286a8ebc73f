SELECT modality, status, count(*) AS n, count(*) / sum(count(*)) OVER (PARTITION BY modality) AS share
FROM (
    SELECT unnest(['audio', 'tags']) AS modality, unnest([audio_status, tag_status]) AS status
    FROM track_coverage SEMI JOIN playlist_tracks USING (track_id)
)
GROUP BY modality, status
ORDER BY modality, status = 'ok' DESC, n DESC
