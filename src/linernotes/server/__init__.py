"""Features, search and captions as JSON over HTTP."""
