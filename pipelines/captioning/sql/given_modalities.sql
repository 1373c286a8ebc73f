-- What the tracks in `wanted` offer, whether or not it has been embedded.
SELECT
    bool_or(audio_path IS NOT NULL OR track_id IN (SELECT track_id FROM audio_embeddings)) AS audio,
    bool_or(track_id IN (SELECT track_id FROM track_tags WHERE provider != 'audio')) AS tags,
    bool_or(artist IS NOT NULL) AS artists
FROM tracks SEMI JOIN wanted USING (track_id)
