"""Scores of predictions that a user hands in. Nothing is stored."""
