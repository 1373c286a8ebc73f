SELECT * EXCLUDE (valid_from, valid_to) FROM playlist_history
WHERE valid_from <= "time"::TIMESTAMP AND (valid_to IS NULL OR valid_to > "time"::TIMESTAMP)
