"""Reads that take no longer in a large catalogue, from indexes that derive from the tables."""
