"""The models that write captions, a folder or a file per method."""
