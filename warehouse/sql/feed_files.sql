SELECT * FROM stored.feed_files
QUALIFY row_number() OVER (PARTITION BY source, path ORDER BY stored_at DESC) = 1
