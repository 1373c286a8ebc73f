WITH members AS (
    SELECT DISTINCT source, playlist_id, unnest(track_ids) AS track_id FROM query_table($playlists)
), audio AS (
    SELECT source, playlist_id, list(track_id ORDER BY track_id) AS track_ids,
        list(concat(same_as, file) ORDER BY same_as, file) FILTER (coalesce(same_as, file) IS NOT NULL) AS matches
    FROM members LEFT JOIN track_aliases USING (track_id)
    LEFT JOIN (
        SELECT track_id AS heard, arg_max(fingerprint, stored_at) AS file FROM stored.previews WHERE status = 'ok'
        GROUP BY track_id HAVING min(fingerprint) != max(fingerprint)
    ) ON heard = coalesce(same_as, track_id)
    SEMI JOIN (SELECT track_id FROM audio_embeddings WHERE encoder_version = $audio_encoder)
        USING (track_id)
    GROUP BY source, playlist_id
), sets AS (
    SELECT source, playlist_id, list(track_id ORDER BY track_id) AS track_ids
    FROM members GROUP BY source, playlist_id
), tagged AS MATERIALIZED (
    SELECT source, playlist_id, track_id, tag, words
    FROM members JOIN track_tags USING (track_id) WHERE provider != 'audio' OR $audio_tags
), tags AS (
    SELECT source, playlist_id, list(word ORDER BY word) AS words
    FROM (SELECT DISTINCT source, playlist_id, unnest(words) AS word FROM tagged)
    SEMI JOIN (SELECT word FROM tag_embeddings WHERE encoder_version = $tag_encoder) USING (word)
    GROUP BY source, playlist_id
), ranked AS (
    SELECT source, playlist_id, list(name ORDER BY n DESC, name)[:100] AS names, list(n ORDER BY n DESC)[:100] AS counts
    FROM (
        -- A year counts as its decade.
        SELECT source, playlist_id, regexp_replace(lower(tag), '^((19|20)\d)\d$', '\10s') AS name,
            count(DISTINCT track_id) AS n
        FROM tagged GROUP BY ALL
    )
    GROUP BY source, playlist_id
)
SELECT
    source, playlist_id, ranked_artists, artist_shares,
    coalesce(sets.track_ids, []) AS distinct_track_ids,
    coalesce(audio.track_ids, []) AS audio_track_ids,
    coalesce(tags.words, []) AS tag_words,
    coalesce(ranked.names, []) AS ranked_tags,
    coalesce(ranked.counts, []) AS tag_counts,
    -- A corrected match, or a changed file, changes a track's vector and not its id.
    md5([
        distinct_track_ids, audio_track_ids, matches, tag_words, ranked_tags, tag_counts::VARCHAR[],
        ranked_artists, artist_shares::VARCHAR[]
    ]::VARCHAR) AS inputs_hash
FROM artist_shares AS shares
LEFT JOIN sets USING (source, playlist_id)
LEFT JOIN ranked USING (source, playlist_id)
LEFT JOIN audio USING (source, playlist_id)
LEFT JOIN tags USING (source, playlist_id)
ORDER BY source, playlist_id
