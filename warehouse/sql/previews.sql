SELECT * FROM stored.previews
QUALIFY row_number() OVER (PARTITION BY track_id ORDER BY stored_at DESC) = 1
