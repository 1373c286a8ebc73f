"""Bringing the warehouse up to date with the services, and telling when that fails."""
