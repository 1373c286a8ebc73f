WITH selves AS (
    SELECT track_id, track_id AS self FROM tracks
    UNION ALL
    SELECT track_id, same_as FROM track_aliases
), subjects AS (
    SELECT
        selves.track_id,
        unnest(['track', 'song', 'album', 'release', 'artist']) AS scope,
        unnest([self, song_key, album_key, release_key, artist_key]) AS subject
    FROM selves JOIN tracks ON tracks.track_id = self
), given AS MATERIALIZED (
    SELECT
        track_id, kind, tag, provider,
        any_value(words) AS words,
        CASE WHEN count(observed_at) = count(*) THEN min(observed_at) END AS observed_at,
        CASE
            WHEN bool_or(scope IN ('track', 'song')) THEN 'track'
            WHEN bool_or(scope IN ('album', 'release')) THEN 'album'
            ELSE 'artist'
        END AS scope
    FROM subjects JOIN stored.tags USING (scope, subject)
    WHERE ended_at IS NULL
    GROUP BY track_id, kind, tag, provider
), hidden AS (
    SELECT track_id AS hidden_from, tag AS hidden_tag FROM stored.deletions WHERE tag IS NOT NULL
)
-- Deezer's genre and year, and the audio network's likeliest tags, stand in where Discogs has nothing.
SELECT * FROM given ANTI JOIN hidden ON track_id = hidden_from AND lower(tag) = hidden_tag
WHERE provider != 'deezer' OR track_id NOT IN (SELECT track_id FROM given WHERE provider = 'discogs')
UNION ALL
SELECT track_id, 'tag', tag, 'audio', words, NULL, 'track'
FROM (
    -- By the first of a track's encoders, so that a second adds none.
    SELECT track_id, unnest(arg_min(list_filter(
        list_grade_up(tag_probabilities, 'DESC')[:3], lambda i: tag_probabilities[i] >= 0.1
    ), stored_at)) AS position
    FROM audio_embeddings
    WHERE tag_probabilities IS NOT NULL AND track_id NOT IN (SELECT track_id FROM given WHERE provider = 'discogs')
    GROUP BY track_id
)
JOIN audio_tag_names USING (position)
ANTI JOIN hidden ON lower(tag) = hidden_tag AND track_id = coalesce(hidden_from, track_id)
