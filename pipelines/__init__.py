"""Dagster assets, the command line, settings and the sources of playlists."""
