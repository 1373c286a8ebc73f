"""PlayNTell and its ablations."""
