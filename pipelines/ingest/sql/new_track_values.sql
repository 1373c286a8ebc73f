-- Of two values for one track, name and time, the one given last holds.
WITH last_given AS (
    SELECT * FROM staged_track_values
    QUALIFY row_number() OVER (PARTITION BY track_id, name, provider, observed_at ORDER BY arrival DESC) = 1
), known AS (
    SELECT track_id, name, provider, observed_at, arg_max(value, stored_at) AS value
    FROM stored.track_values SEMI JOIN staged_track_values USING (track_id) GROUP BY ALL
)
SELECT * FROM last_given AS new
ANTI JOIN known
    ON new.track_id = known.track_id AND new.name = known.name AND new.provider = known.provider
    AND new.observed_at::TIMESTAMP IS NOT DISTINCT FROM known.observed_at AND new.value = known.value
