"""The Dagster assets, a module per group."""
