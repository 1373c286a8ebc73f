"""From audio files to vectors."""
