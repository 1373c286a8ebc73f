-- The tracks that get their audio by a match on Deezer. $1: Deezer is enabled. $2: imported tracks count.
CREATE OR REPLACE TEMP TABLE matchable AS
SELECT track_id FROM tracks SEMI JOIN playlist_tracks USING (track_id)
WHERE $1
    AND (service = 'spotify' OR (service IS NULL AND $2))
    AND audio_path IS NULL
    AND (isrc IS NOT NULL OR song_key IS NOT NULL)
    AND track_id NOT IN (SELECT track_id FROM stored.audio_embeddings)
