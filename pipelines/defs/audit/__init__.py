"""The audit of who wrote the captions."""
