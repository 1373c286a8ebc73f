-- All that a profile reads about each track of the playlists in the relation $playlists.
CREATE OR REPLACE TEMP TABLE profiled_tracks AS
WITH wanted AS MATERIALIZED (
    SELECT DISTINCT unnest(track_ids) AS track_id FROM query_table($playlists)
), tagged AS (
    SELECT track_id, list_sort(list(concat_ws(chr(31), replace(tag, chr(31), ' '), replace(kind, chr(31), ' '),
        if(provider = 'audio', 'audio', scope)))) AS tags
    FROM track_tags SEMI JOIN wanted USING (track_id) GROUP BY track_id
), latest AS (
    -- An imported value holds over a descriptor's, and a later one over an earlier.
    -- Our own are rougher, so they go by other names, and count only for a track without imported ones.
    SELECT track_id, if(provider = 'audio', 'audio.' || name, name) AS name,
        arg_max(value, (NOT contains(provider, '@'), coalesce(observed_at, '-infinity'), provider)) AS value
    FROM (
        FROM track_values SEMI JOIN wanted USING (track_id) WHERE list_contains($values::VARCHAR[], name)
        QUALIFY provider != 'audio'
            OR bool_and(provider = 'audio' OR contains(provider, '@')) OVER (PARTITION BY track_id)
    ) GROUP BY 1, 2
), measured AS (
    SELECT track_id, list(name ORDER BY name) AS value_names, list(value ORDER BY name) AS "values"
    FROM latest GROUP BY track_id
)
SELECT track_id, title, artists, album, album_artist, tags, value_names, "values",
    hash(title, artists, album, album_artist, tags, value_names, "values") AS facts_hash
FROM wanted LEFT JOIN tracks USING (track_id) LEFT JOIN tagged USING (track_id) LEFT JOIN measured USING (track_id)
