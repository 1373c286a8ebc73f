SELECT * FROM playlist_history WHERE valid_to IS NULL
