"""Feeds in Dagster: their days, and the sensor that sees files land."""
