"""Settings of earlier releases that nothing reads. A file or a stored model may still have them."""

RETIRED = {"ModelOptions": {"drafts"}}
"""By the class of their section."""
