SELECT * FROM stored.album_lookups
QUALIFY row_number() OVER (PARTITION BY provider, release_key ORDER BY stored_at DESC) = 1
