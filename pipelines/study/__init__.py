"""The rating survey: its page, and the answers that come back."""
