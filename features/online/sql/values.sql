-- A value holds until one that outranks it begins: a later one, or an imported one over a computed one.
FROM (
    SELECT row, name, coalesce(epoch_us(observed_at), -$1) AS since,
        coalesce(min(since) OVER (
            PARTITION BY row, name ORDER BY provider = 'file' DESC, since DESC, stored_at DESC, provider DESC
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), $1 + 1) AS until,
        value, provider
    FROM track_values JOIN numbered USING (track_id)
)
WHERE since < until ORDER BY row, name, since
