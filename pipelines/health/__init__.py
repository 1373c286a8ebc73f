"""What `status` and the alerts say of a home."""
