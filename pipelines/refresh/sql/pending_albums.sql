-- The albums of the tracks in `wanted` that provider $1 has not answered for.
-- $2: the dumps' fingerprint. $3: misses from before this time are asked again. $4: Deezer is asked first.
WITH albums AS (
    -- A matched track is tagged through its match, so that their album is looked up once.
    SELECT release_key, min(album) AS title, min(album_artist) AS album_artist, min(artist) AS artist,
        count(DISTINCT artist_key) AS n_artists
    FROM tracks
    WHERE release_key IS NOT NULL AND track_id IN (
        SELECT coalesce(same_as, track_id) FROM wanted LEFT JOIN track_aliases USING (track_id)
    )
    GROUP BY release_key
), on_deezer AS (
    FROM album_lookups WHERE provider = 'deezer'
), years AS (
    SELECT release_key, min(tag::INT) AS year
    FROM (SELECT release_key, unnest([release_key, track_id]) AS subject FROM tracks) JOIN stored.tags USING (subject)
    WHERE scope IN ('release', 'track') AND provider != 'discogs' AND ended_at IS NULL
        AND regexp_full_match(tag, '(19|20)[0-9]{2}')
    GROUP BY release_key
)
SELECT
    release_key,
    coalesce(on_deezer.album_artist, albums.album_artist, if(n_artists > 2, 'Various', artist), '') AS artist,
    coalesce(title, '') AS title,
    year
FROM albums LEFT JOIN on_deezer USING (release_key) LEFT JOIN years USING (release_key)
WHERE release_key NOT IN (
        SELECT release_key FROM album_lookups
        WHERE (status = 'ok' AND split_part(provider, '-', 1) = split_part($1, '-', 1))
            OR (provider = $1 AND if($2::VARCHAR IS NULL, stored_at >= $3, fingerprint = $2))
    )
    AND CASE
        WHEN $1 = 'deezer' THEN regexp_full_match(release_key, 'deezer:[0-9]+')
        -- Only Deezer's album names its artist, which is "Various" for a compilation.
        WHEN $4 AND regexp_full_match(release_key, 'deezer:[0-9]+') AND on_deezer.status IS NULL THEN false
        ELSE title IS NOT NULL AND n_artists > 0
    END
-- In a fixed order, albums that always fail would gather at the front and read as an outage.
ORDER BY random()
