"""Where playlists and tags come from. Plain Python, without Dagster."""
