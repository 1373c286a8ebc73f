-- Two copies must share some of their rarest songs, so only such pairs are counted out.
WITH listed AS MATERIALIZED (
    SELECT row_number() OVER (ORDER BY len(songs), source, playlist_id) AS nth, source, playlist_id, split,
        songs, len(songs) AS size
    FROM songs JOIN compared USING (source, playlist_id)
), shorter AS (
    SELECT nth, split, size // 16 AS spare,
        unnest(songs[:size - 2 * $percent * size // (100 + $percent) + size // 16]) AS song
    FROM listed
), longer AS (
    SELECT nth, other_split, unnest(songs[:size - $percent * size // 100 + size // 16]) AS song
    FROM listed JOIN (SELECT DISTINCT split AS other_split FROM listed) ON split != other_split
), candidates AS (
    SELECT shorter.nth AS first, longer.nth AS second
    FROM shorter JOIN longer ON shorter.song = longer.song AND split = other_split AND shorter.nth < longer.nth
    GROUP BY ALL HAVING count(*) > any_value(spare)
), counted AS (
    SELECT a.playlist_id, a.size + b.size AS sizes, len(list_intersect(a.songs, b.songs)) AS shared,
        [a.source || ': ' || a.split, b.source || ': ' || b.split] AS splits, b.playlist_id AS copy
    FROM candidates JOIN listed a ON a.nth = first JOIN listed b ON b.nth = second
)
SELECT playlist_id, splits, copy FROM counted
WHERE 100 * shared > $percent * (sizes - shared) AND playlist_id != copy
UNION ALL SELECT playlist_id, list(source || ': ' || split ORDER BY source, split), NULL
FROM compared GROUP BY playlist_id HAVING count(DISTINCT split) > 1
ORDER BY ALL
