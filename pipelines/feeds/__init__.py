"""Feeds: sources whose playlists land as files, or sit in a database."""
