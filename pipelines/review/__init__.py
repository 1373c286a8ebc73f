"""An editor's work: the queue, each playlist's page, and the decisions."""
