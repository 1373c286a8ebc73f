"""A list of "artist - title" lines, as people paste it. It is one playlist."""

import logging
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.playlist_fields import check_length, name_of_file, named_track
from linernotes.pipelines.sources.files.text_files import STANDARD_INPUT, at_line, read_lines
from linernotes.pipelines.sources.records import MAX_TRACKS, Playlist

log = logging.getLogger("linernotes")

_TIME = r"[\[(]?\d{1,3}:\d\d(?::\d\d)?[\])]?"
_BULLET_OR_START_TIME = re.compile(rf"^(?:[-*•·–—]\s+|{_TIME}\s+(?:[-–—]\s+)?(?=.*\s[-–—]\s))")
_LENGTH = re.compile(rf"\s[\[(]\d{{1,3}}:\d\d[\])]$|\t{_TIME}$")
_NUMBER = re.compile(r"[#\[(]?(\d{1,5})(?:([.):\]])\s*(?!\d)|([.):\]])?\s+)(?:[-–—]\s+)?")
_DASH = re.compile(r"\s(?:[-–—]|--)\s|[\t–—]")
_BOLD = re.compile(r"(?<![\w*])\*\*(?=[^\s*])(.{1,300}?)\*\*(?![\w*])")  # but not the stars in "F**k"
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_TITLE_BY_ARTIST = re.compile(rf"{_QUOTED.pattern}\s+by\s+(.+)")
_HEADER = re.compile(r"(?i)artists?(?:\t|\s[-–—]\s)(?:title|song|track)(?:\t.*)?")


def read_pasted_list(path: Path) -> Iterator[tuple[int, Playlist]]:
    """Reads lines of "Artist - Title" as one playlist.

    A line above the tracks is the title. Other lines without a dash, such as "Side B", are skipped.
    """
    stripped = enumerate((_BOLD.sub(r"\1", line).strip() for line in read_lines(path)), 1)
    filled = (
        (number, line)
        for number, line in stripped
        if line and not line.startswith("```") and not _HEADER.fullmatch(line)
    )
    lines = {number: _BULLET_OR_START_TIME.sub("", line) for number, line in islice(filled, 2 * MAX_TRACKS)}
    is_numbered = _is_numbered([line for line in lines.values() if _DASH.search(line) or " by " in line])
    tracks, skipped, title = [], [], None
    for number, line in lines.items():
        position = _NUMBER.match(line) if is_numbered else None
        text = _LENGTH.sub("", line[position.end() :] if position else line)
        with at_line(path, number):
            if position or _DASH.search(text) or _TITLE_BY_ARTIST.fullmatch(text):
                tracks.append(named_track(*_artist_and_title(text)))
                check_length(len(tracks))
            elif tracks or title:
                skipped.append(number)
            else:
                title = line.strip("#*: ")[:300]
    if len(tracks) <= len(skipped) or next(filled, None):
        if path == STANDARD_INPUT:
            raise LinernotesError(
                'Standard input is not a list of "artist - title" lines: name a table\'s file'
            )
        raise LinernotesError(f'{path} is neither a list of "artist - title" lines nor a table with a header')
    if skipped:
        log.warning('%s: skipped lines that are not "artist - title": %s', path, str(skipped[:20])[1:-1])
    name = title if title and path == STANDARD_INPUT else name_of_file(path)
    yield 1, Playlist(name, tuple(tracks), title=title, id_is_made_up=True)


def _artist_and_title(text: str) -> tuple[str | None, str]:
    """Splits a line into artist and title. Quotes mark the title, on whichever side it stands."""
    if found := _TITLE_BY_ARTIST.fullmatch(text):
        return found[2], found[1]
    *artist, title = (part.strip().partition("\t")[0] for part in _DASH.split(text, maxsplit=1))
    if quoted := _QUOTED.fullmatch(title):
        title = quoted[1]
    elif artist and (quoted := _QUOTED.fullmatch(artist[0])):
        return title, quoted[1]
    return next(iter(artist), None), title


def _is_numbered(lines: list[str]) -> bool:
    """Whether the lines are numbered. Bare numbers must count up or down, so "50 Cent" keeps his name."""
    found = [number for line in lines if (number := _NUMBER.match(line))]
    has_marks = all(number[2] or number[3] for number in found)
    steps = [abs(int(after[1]) - int(before[1])) for before, after in pairwise(found)]
    counts = 2 * steps.count(1) > len(steps) or [int(number[1]) for number in found] == [1]
    return 2 * len(found) > len(lines) and (has_marks or counts)
