"""A reader per file format."""
