"""Keeping a home fresh."""
