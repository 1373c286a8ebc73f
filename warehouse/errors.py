"""The one error that is meant for users' eyes."""


class LinernotesError(Exception):
    """Bad input, settings or state. The message names the cause, and is shown without a traceback."""


def missing_extra(needed_by: str, extra: str) -> LinernotesError:
    return LinernotesError(
        f"{needed_by} needs an extra: in a clone of Linernotes, run `pip install '.[{extra}]'`"
    )
