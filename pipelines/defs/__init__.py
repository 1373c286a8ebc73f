"""Dagster's definitions, a folder per subject."""
