"""Which playlists are learned from, and what a model reads about each."""
