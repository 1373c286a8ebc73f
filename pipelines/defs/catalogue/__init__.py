"""The playlists."""
