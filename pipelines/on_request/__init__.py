"""Work that a user asks for, and that stores nothing."""
