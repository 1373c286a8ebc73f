"""A client per outside service."""
