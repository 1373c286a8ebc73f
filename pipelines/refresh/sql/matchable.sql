-- The tracks that get their audio by a match on Deezer. $1: Deezer is enabled. $2: imported tracks count.
CREATE OR REPLACE TEMP TABLE matchable AS
SELECT track_id FROM tracks
WHERE $1
    AND (in_catalogue OR track_id IN (SELECT track_id FROM playlist_tracks))
    AND (service = 'spotify' OR (service IS NULL AND $2))
    AND audio_path IS NULL
    AND (isrc IS NOT NULL OR song_key IS NOT NULL)
    AND track_id NOT IN (SELECT track_id FROM stored.audio_embeddings)
