"""Captions that a user asks for. Nothing is stored."""
