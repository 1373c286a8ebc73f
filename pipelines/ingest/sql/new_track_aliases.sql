-- A miss that is confirmed is stored again, which restarts its clock.
SELECT * FROM (
    SELECT * FROM staged_track_aliases
    QUALIFY row_number() OVER (PARTITION BY track_id ORDER BY arrival DESC) = 1
) AS new
ANTI JOIN track_aliases AS old
    ON new.track_id = old.track_id AND new.same_as IS NOT DISTINCT FROM old.same_as
    AND new.method = old.method AND new.method != 'no_match'
