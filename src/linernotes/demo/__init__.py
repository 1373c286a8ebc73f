"""The demo: a synthetic catalogue, and the real graph run on it."""
