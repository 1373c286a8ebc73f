"""Our own model: it composes a caption from the playlist's profile, in the house style."""
