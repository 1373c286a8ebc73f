SELECT * FROM stored.track_aliases
QUALIFY row_number() OVER (PARTITION BY track_id ORDER BY method = 'manual' DESC, stored_at DESC) = 1
