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


def read_pasted_list(path: Path) -> Iterator[tuple[int, Playlist]]:
    """A line above the tracks is the title. Other lines without a dash, such as "Side B", are skipped."""
    filled = ((number, line.strip()) for number, line in enumerate(read_lines(path), 1) if line.strip())
    lines = {number: _BULLET_OR_START_TIME.sub("", line) for number, line in islice(filled, 2 * MAX_TRACKS)}
    is_numbered = _is_numbered([line for line in lines.values() if _DASH.search(line)])
    tracks, skipped, title = [], [], None
    for number, line in lines.items():
        position = _NUMBER.match(line) if is_numbered else None
        text = _LENGTH.sub("", line[position.end() :] if position else line)
        with at_line(path, number):
            if position or _DASH.search(text):
                *artist, song = _DASH.split(text, maxsplit=1)
                tracks.append(named_track(next(iter(artist), None), song))
                check_length(len(tracks))
            elif tracks or title:
                skipped.append(number)
            else:
                title = line.strip("#*: ")[:300]
    if len(tracks) <= len(skipped) or next(filled, None):
        raise LinernotesError(f'{path} is neither a list of "artist - title" lines nor a table with a header')
    if skipped:
        log.warning('%s: skipped lines that are not "artist - title": %s', path, str(skipped[:20])[1:-1])
    yield (
        1,
        Playlist(
            title if title and path == STANDARD_INPUT else name_of_file(path), tuple(tracks), title=title
        ),
    )


def _is_numbered(lines: list[str]) -> bool:
    """Bare numbers must count up or down, so that "50 Cent" and "2 Unlimited" keep their names."""
    found = [number for line in lines if (number := _NUMBER.match(line))]
    has_marks = all(number[2] or number[3] for number in found)
    steps = [abs(int(after[1]) - int(before[1])) for before, after in pairwise(found)]
    counts = 2 * steps.count(1) > len(steps) or [int(number[1]) for number in found] == [1]
    return 2 * len(found) > len(lines) and (has_marks or counts)
