"""A home's Dagster instance: its settings, runs, logs and history."""
