SELECT DISTINCT ON (source) * FROM refreshes WHERE work = 'playlists' ORDER BY source, stored_at DESC
