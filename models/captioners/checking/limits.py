"""The house's limits under [captions]."""

from collections.abc import Iterator

from linernotes.features.profiles.vocabulary import plain
from linernotes.settings.captions import CaptionOptions


def broken_limits(rules: CaptionOptions, **parts: str) -> Iterator[str]:
    """A sentence for each limit that a `title` or a `description` breaks."""
    for part, text in parts.items():
        if 0 < (most := getattr(rules, f"max_{part}_characters")) < len(text):
            yield f"The {part} has {len(text)} characters, and the limit is {most}"
        for banned in (*rules.banned_words, *rules.unnamed_artists):
            words = plain(banned).removeprefix("the ") if banned in rules.unnamed_artists else plain(banned)
            # `plain` drops apostrophes, so the s also finds "Drake's". A script without spaces has no words.
            is_in_words = words and any(f" {words}{end} " in f" {plain(text)} " for end in ("", "s"))
            is_caseless = banned.strip() and banned.lower() == banned.upper() and not banned.isdigit()
            if is_in_words or (is_caseless and banned in text):
                yield f"The {part} has “{banned}”, which the house does not allow"
