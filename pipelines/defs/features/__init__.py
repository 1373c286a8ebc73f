"""The tracks' features."""
