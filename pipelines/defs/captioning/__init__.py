"""The model and its captions."""
