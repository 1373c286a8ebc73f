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
        CASE WHEN count(observed_at) = count(*) THEN min(observed_at) END AS observed_at
    FROM subjects JOIN stored.tags USING (scope, subject)
    GROUP BY track_id, kind, tag, provider
)
-- Deezer's genre and year, and the audio network's likeliest tags, stand in where Discogs has nothing.
SELECT * FROM given
WHERE provider != 'deezer' OR track_id NOT IN (SELECT track_id FROM given WHERE provider = 'discogs')
UNION ALL
SELECT track_id, 'tag', tag, 'audio', words, NULL
FROM (
    SELECT * FROM audio_tags WHERE probability >= 0.1
    QUALIFY row_number() OVER (PARTITION BY track_id ORDER BY probability DESC, tag) <= 3
)
JOIN audio_tag_names USING (tag)
WHERE track_id NOT IN (SELECT track_id FROM given WHERE provider = 'discogs')
