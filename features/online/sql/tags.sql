SELECT row, tag AS name, min(coalesce(epoch_us(observed_at), -$1)) AS since, $1 + 1 AS until
FROM track_tags JOIN numbered USING (track_id)
GROUP BY row, tag ORDER BY row, tag
