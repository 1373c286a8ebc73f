-- All that a profile reads about each track of the playlists in the relation $playlists.
CREATE OR REPLACE TEMP TABLE profiled_tracks AS
WITH wanted AS MATERIALIZED (
    SELECT DISTINCT unnest(track_ids) AS track_id FROM query_table($playlists)
), tagged AS (
    SELECT track_id, list_sort(list(concat_ws(chr(31), replace(tag, chr(31), ' '), replace(kind, chr(31), ' '),
        if(provider = 'audio', 'audio', scope)))) AS tags
    FROM track_tags SEMI JOIN wanted USING (track_id) GROUP BY track_id
), latest AS (
    -- An imported value holds over one that we computed, and a later one over an earlier.
    SELECT track_id, name, arg_max(value, (provider != 'audio', coalesce(observed_at, '-infinity'))) AS value
    FROM track_values SEMI JOIN wanted USING (track_id)
    WHERE list_contains($values::VARCHAR[], name) GROUP BY track_id, name
), measured AS (
    SELECT track_id, list(name ORDER BY name) AS value_names, list(value ORDER BY name) AS "values"
    FROM latest GROUP BY track_id
)
SELECT track_id, title, artists, album, tags, value_names, "values",
    hash(title, artists, album, tags, value_names, "values") AS facts_hash
FROM wanted LEFT JOIN tracks USING (track_id) LEFT JOIN tagged USING (track_id) LEFT JOIN measured USING (track_id)
