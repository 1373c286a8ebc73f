"""Our own model, for a few hundred captioned playlists and no GPU."""
