"""Captions and names as text: cleaning, comparing, masking and embedding them."""
