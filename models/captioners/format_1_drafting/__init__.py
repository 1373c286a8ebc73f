"""The model that format 1 called `linernotes`. A stored one still captions, but none is trained any more."""
