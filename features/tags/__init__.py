"""From tags to vectors."""
