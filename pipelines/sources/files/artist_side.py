"""Decides, once for a whole list, which part of "A - B" is the artist."""

import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from linernotes.features.profiles.artist_notes import note_for_credits
from linernotes.features.text.names import words_of

log = logging.getLogger("linernotes")

IsStored = Callable[[str], bool]  # whether the home has tracks by an artist
Names = Sequence[str]
VERSION = r"(?i:\b(?:(?:re)?mix|edit|live|version|remaster(?:ed)?|official|mono|acoustic|demo)\b)"
# A comment, an album, a year, or Discogs' marks.
AFTER_ARTIST = re.compile(
    r"(?: [-–—] |: | \[|, from | from the album | \((?:\d+|from .*|.*, \d{4})\)).*|(?<=\w)\*$"
)


def is_noted(name: str) -> bool:
    return bool(note_for_credits((AFTER_ARTIST.sub("", name),)))


def artist_side(path: Path, sides: Sequence[Names], stored: IsStored, paths: Names = ()) -> int:
    """Which of the columns holds the artists. It is the first, unless another has clearly more points."""
    points = [sum(_points(name, stored) for name in side) for side in sides]
    for at, side in enumerate(sides[:2]):  # a third column is often the album, which repeats too
        points[at] += len(side) - len(set(side)) + sum(map(_path_points, side, paths))
    clear = max(1.9, len(sides[0]) / 6)
    best = max(range(len(sides)), key=lambda at: points[at] - clear * bool(at))
    # Players seldom write the title first, so with them a tie is no reason for doubt.
    if points.pop(best) - max(points) < (2 * clear if best else 0 if paths else clear):
        advice = "" if paths else ' To settle it, add the header "Title - Artist" or "Artist - Title"'
        log.warning("%s: assumed that %r is an artist, not a title.%s", path, sides[best][0][:80], advice)
    return best


def _points(name: str, stored: IsStored) -> int:
    """The signs that a name is an artist's. Many songs share their one word with a little-known act."""
    note = note_for_credits((artist := AFTER_ARTIST.sub("", name),))
    is_title = re.search(rf"""^["“„«‘'「].*["“”»’'」]$|(?:[(\[]| - ).{{0,80}}{VERSION}""", name)
    return -3 if is_title else stored(artist) + (1 + (" " in artist or note.renown > 1) if note else 0)


def _path_points(name: str, location: str) -> int:
    """In "Artist/Album/01 Title.mp3" the artist names a folder, and the title is in the file's name."""
    words, *parts = (f" {' '.join(words_of(part))} " for part in (name, *re.split(r"[/\\]", location)))
    return 4 * ((words in parts[-3:-2]) - (words in parts[-1]))
