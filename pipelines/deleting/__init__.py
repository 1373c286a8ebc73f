"""Deleting and purging: a plan is made and stored, and then carried out, again if need be."""
