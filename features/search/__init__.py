"""Finding playlists by words."""
