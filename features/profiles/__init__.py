"""What can truly be said of a playlist: its genres, decades, artists, themes and feel."""
