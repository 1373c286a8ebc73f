"""What audio, tag and text vectors have in common."""
