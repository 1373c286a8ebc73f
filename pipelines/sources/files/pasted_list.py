"""A list of tracks, as people paste it from a video, a sleeve, a chat or a sheet. It is one playlist."""

import logging
from collections.abc import Iterator
from itertools import islice, starmap, zip_longest
from pathlib import Path

import regex

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.artist_side import (
    AFTER_ARTIST,
    VERSION,
    IsStored,
    artist_side,
    is_noted,
)
from linernotes.pipelines.sources.files.pasted_lines import DASH, Lines, plain_lines, track_lines
from linernotes.pipelines.sources.files.playlist_fields import check_length, name_of_file, named_track
from linernotes.pipelines.sources.files.tables import HEADERS
from linernotes.pipelines.sources.files.text_files import STANDARD_INPUT, at_line, read_lines
from linernotes.pipelines.sources.records import MAX_TRACKS, Playlist

log = logging.getLogger("linernotes")

Names = dict[int, tuple[str, ...]]  # each line's artist and title; a header has neither

_TAB, _BY = regex.compile("\t"), regex.compile(r"(?:,| [-–—])? [Bb]y ")
_BESIDE_QUOTES = r"""(?<=^["“][^"“”]{1,200}["”]),? |,? (?=["“][^"“”]{1,200}["”]$)| ?(?=「[^「」]{1,200}」$)"""
_SEPARATORS = DASH, _TAB, _BY, *map(regex.compile, (" (?:[|/~•·→]|//|::) ", ": ", " -|- ", _BESIDE_QUOTES))
_COLUMNS = {
    each.replace("_", " "): name
    for name in ("artist", "track_title", "album")
    for kind in HEADERS.values()
    for each in (name, *kind.get(name, ()))
}
_QUOTED = regex.compile(r"""^(?:["“„«「] ?([^"“”»]+?),? ?["“”»」]|['‘](.+)['’])(?=$| [(\[])""")
_YEAR = regex.compile(rf" [(\[](?:(?![^()\[]*{VERSION})[^()\[]{{1,80}}, )?((?:19|20)\d\d)[)\]]$")


def read_pasted_list(path: Path, stored: IsStored) -> Iterator[tuple[int, Playlist]]:
    """Reads lines that each name an artist and a title. A line above them is the playlist's title."""
    source = read_lines(path)
    written = plain_lines(islice(source, 4 * MAX_TRACKS))
    lines = track_lines(written)
    names = _names(path, written, lines, stored)
    if 2 * sum(map(bool, names.values())) <= len(lines) - (len(lines) > 1):
        names = _setlist(path, written, lines, stored)
    if not names or next(source, None):
        raise LinernotesError(
            f"{'Standard input' if path == STANDARD_INPUT else path} is neither a table with a header "
            'nor a list in which most lines name both, as "artist - title"'
        )
    skipped, tracks = [at for at in written if at not in names], []
    title = written[skipped.pop(0)].strip("#*: ")[:300] if skipped and skipped[0] < min(names) else None
    for at, (artist, song) in sorted(each for each in names.items() if each[1]):
        year = _YEAR.search(song) or _YEAR.search(artist)
        with at_line(path, at):
            song = _QUOTED.sub(r"\1\2", _YEAR.sub("", song))
            tracks.append(named_track(AFTER_ARTIST.sub("", artist), song, year=year and year[1]))
            check_length(len(tracks))
    if skipped:
        log.warning('%s: skipped lines that are not "artist - title": %s', path, str(skipped[:20])[1:-1])
    name = title if title and path == STANDARD_INPUT else name_of_file(path)
    yield 1, Playlist(name, tuple(tracks), title=title, id_is_made_up=True)


def _setlist(path: Path, written: Lines, lines: Lines, stored: IsStored) -> Names:
    """Bare titles, if the first line begins with a known artist: "Radiohead Setlist at…"."""
    first, heading = next(iter(written.items()), (0, ""))
    artist, *rest = regex.split(r"(?i) [-–—@] |:| set ?list| live (?:at|in) ", heading.lstrip("# "))
    if not (rest and (stored(artist) or is_noted(artist))):
        return {}
    log.warning("%s: assumed that all the titles are by %r", path, artist)
    return {at: (artist, line) for at, line in lines.items() if at != first}


def _names(path: Path, written: Lines, lines: Lines, stored: IsStored) -> Names:
    firsts = [regex.sub("\t.*", "\t", line) for line in lines.values()]
    counts = {sign: sum(bool(sign.search(line)) for line in firsts) for sign in _SEPARATORS}
    sign = max(counts, key=lambda each: counts[each] * (each is DASH or 2 * counts[each] > len(lines)))
    names: Names = {}
    rows, header = {}, list[str | None]()
    for at, whole in written.items():
        line = lines.get(at, whole)
        if found := _header(_cells(whole, sign)):
            names[at], header = (), found
        elif at in lines and (by := _split_at_by(line, sign)):
            names[at] = by
        elif header and (at in lines or sign is _TAB):
            # The header may have a column for the position or the time.
            cells = _cells(line if len(_cells(line, sign)) >= len(header) else whole, sign, len(header))
            named = dict(zip(header, cells, strict=False))
            if {"artist", "track_title"} <= named.keys():
                names[at] = named["artist"], named["track_title"]
        elif at in lines:
            rows[at] = line
    if not header:
        _refuse_unknown_header(path, [line.split("\t") for line in written.values() if "\t" in line])
    names |= _by_evidence(path, rows, sign, stored)
    untold = [
        at for at in rows if at not in names and regex.match(r"\W?\d", written[at].removesuffix(rows[at]))
    ]
    return names | {at: ("", rows[at]) for at in untold if len(untold) <= len(names)}  # such as "0:00 Intro"


def _cells(line: str, sign: regex.Pattern, most: int = 20) -> list[str]:
    parted = (sign if sign.search(line) else DASH).sub("\t", line, 1 if sign is _TAB else most - 1)
    return [cell.strip() for cell in parted.split("\t")[:20]]


def _header(cells: list[str]) -> list[str | None]:
    """Our names for the cells, if they are a header such as "Title - Artist" or "Songs (artist - title):"."""
    words = [regex.sub(r"^.*[(:] ?(?=\w\w)|\):?$|:$", "", cell.lower()) for cell in cells]
    named = [
        _COLUMNS.get(cell.lower()) or _COLUMNS.get(word) for cell, word in zip(cells, words, strict=True)
    ]
    if named.count("track_title") > 1 and "track" in words:  # then it is the number
        named[words.index("track")] = None
    return named if {"artist", "track_title"} <= set(named) else []


def _refuse_unknown_header(path: Path, rows: list[list[str]]) -> None:
    """A first row is a header if it has one column's name, or only words of which one is above numbers."""
    if len(rows) < 2:
        return
    first = rows[0]
    numbers = [[bool(regex.fullmatch(r"\d[\d.,:]*", cell)) for cell in row] for row in rows[:50]]
    heads_numbers = any(cell and all(below) for cell, *below in zip(first, *numbers[1:], strict=False))
    is_named = any(cell.lower() in _COLUMNS for cell in first) and not any(map(is_noted, first))
    if not any(numbers[0]) and (is_named or (heads_numbers and (len(rows) > 2 or len(first) > 4))):
        raise LinernotesError(
            f"{path}: the header {', '.join(first)[:200]} is unknown. "
            "It needs columns such as artist and track_title (or title, song or name)"
        )


def _split_at_by(line: str, sign: regex.Pattern) -> tuple[str, str] | None:
    """The artist and title of "Title by Artist". "Trampled by Turtles - Codeine" is not of that form."""
    splits = [(line[each.end() :], line[: each.start()]) for each in _BY.finditer(line[:300])]
    sure = [(artist, title) for artist, title in splits if _QUOTED.match(title) or is_noted(artist)]
    if sign is _BY or regex.search(" [-–—] by ", line):
        return next(iter(sure or splits[::-1]), None)
    cells = _cells(line, sign)
    return sure[0] if sure and " by " in cells[0] and not any(map(is_noted, cells[:2])) else None


def _by_evidence(path: Path, lines: Lines, sign: regex.Pattern, stored: IsStored) -> Names:
    """Decides once, for all lines without a header, which part is the artist and which the title."""
    # A second separator belongs to a name, unless all lines have it and it adds no version.
    thirds = [cells[2:] for line in lines.values() if (cells := _cells(line, sign))[1:]]
    has_columns = thirds[1:] and all(each and not regex.search(VERSION, each[-1]) for each in thirds)
    split = {at: _cells(line, sign, 20 if has_columns else 2) for at, line in lines.items()}
    rows = {at: cells for at, cells in split.items() if sum(map(bool, cells)) > 1}
    columns = list(zip_longest(*rows.values(), fillvalue=""))
    worded = [each for each in columns if 2 * sum(any(map(str.isalpha, cell)) for cell in each) >= len(each)]
    if not (sides := worded[:5] if worded[1:] else columns[:2]):
        return {}
    artists = sides.pop(place := artist_side(path, sides, stored))

    def as_titles(side: tuple[str, ...]) -> tuple[float, bool]:
        """Albums repeat, and a title follows its track number."""
        before = columns[columns.index(side) - 1] if side is not columns[0] else ("",)
        return min(len(set(side)), 0.9 * len(side)), all(regex.fullmatch(r"\d\d?", cell) for cell in before)

    titles, *rivals = sorted(sides, key=as_titles, reverse=True)
    if rivals and place != 1 and as_titles(rivals[0]) == as_titles(titles):
        log.warning("%s: assumed that %r is a title, not an album. A header settles it", path, titles[0][:80])
    pairs = zip(artists, titles, strict=True)
    if place and sign is DASH and not has_columns:
        return dict(zip(rows, starmap(_artist_last, pairs), strict=True))
    return dict(zip(rows, pairs, strict=True))


def _artist_last(rest: str, title: str) -> tuple[str, str]:
    """In "Title - Solo Piano - Artist", the middle part is the title's, unless it is a known artist."""
    middle, dash, artist = rest.rpartition(" - ")
    return (artist, title + dash + middle) if dash and not is_noted(middle) else (rest, title)
