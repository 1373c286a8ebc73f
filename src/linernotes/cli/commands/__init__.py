"""A file for each command, with a function of the file's name. `main` finds them."""
