"""Table declarations, the Delta store and the DuckDB views over it."""
