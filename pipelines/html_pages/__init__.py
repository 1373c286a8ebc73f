"""Renders and writes the pages of the report, the survey and the desk."""
