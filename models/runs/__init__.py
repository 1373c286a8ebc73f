"""A home's trained models: which is current, what it wrote, and how it scored."""
