"""From records to stored rows."""
