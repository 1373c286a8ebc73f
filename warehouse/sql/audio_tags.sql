SELECT track_id, tag, probability
FROM (
    SELECT track_id, unnest(range(1, 51)) AS position, unnest(tag_probabilities) AS probability
    FROM audio_embeddings WHERE tag_probabilities IS NOT NULL
)
JOIN audio_tag_names USING (position)
ANTI JOIN (SELECT track_id AS hidden_from, tag AS hidden_tag FROM stored.deletions)
    ON lower(tag) = hidden_tag AND track_id = coalesce(hidden_from, track_id)
