"""Running Dagster for a home: its instance, logs, failures, alerts and status."""
