"""What the report and the survey have in common."""
