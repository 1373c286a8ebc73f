"""`linernotes.toml`: a module per group of sections. They hold values, and do no work."""
