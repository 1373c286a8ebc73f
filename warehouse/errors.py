"""The one error that is meant for users' eyes."""


class LinernotesError(Exception):
    """Bad input, settings or state. The message names the cause, and is shown without a traceback."""
