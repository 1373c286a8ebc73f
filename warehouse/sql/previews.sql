WITH own AS (
    SELECT * FROM stored.previews
    QUALIFY row_number() OVER (PARTITION BY track_id ORDER BY stored_at DESC) = 1
), through_alias AS (
    SELECT
        link.track_id,
        CASE WHEN same_as IS NULL THEN 'no_match' ELSE own.status END AS status,
        CASE WHEN same_as IS NULL THEN 'Deezer has no such recording' ELSE own.detail END AS detail,
        own.fingerprint,
        greatest(link.stored_at, own.stored_at) AS stored_at
    FROM track_aliases AS link LEFT JOIN own ON own.track_id = same_as
    WHERE link.track_id NOT IN (SELECT track_id FROM own WHERE status = 'ok' OR fingerprint IS NOT NULL)
)
SELECT * FROM own ANTI JOIN through_alias USING (track_id)
UNION ALL BY NAME
SELECT * FROM through_alias WHERE status IS NOT NULL
