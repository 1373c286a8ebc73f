"""What each asset holds and reads, whether that has changed, and whether it is failing."""
