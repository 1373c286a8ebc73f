"""A list of tracks, as people paste it from a video, a sleeve, a chat or a sheet. It is one playlist."""

import logging
import re
from collections.abc import Iterator
from itertools import islice, pairwise, zip_longest
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.features.profiles.artist_notes import note_for_credits
from linernotes.pipelines.sources.files.artist_side import AFTER_ARTIST, VERSION, IsStored, artist_side
from linernotes.pipelines.sources.files.playlist_fields import check_length, name_of_file, named_track
from linernotes.pipelines.sources.files.tables import HEADERS
from linernotes.pipelines.sources.files.text_files import STANDARD_INPUT, at_line, read_lines
from linernotes.pipelines.sources.records import MAX_TRACKS, Playlist

log = logging.getLogger("linernotes")

_TIME = r"[\d?]{1,3}:[\d?]{2}(?::\d\d)?(?: ?[AP]M\b)?(?: ?(?:[-–—~/]|to) ?\d{1,3}:\d\d(?::\d\d)?)?"
_GAP = r"[ \t|/@:~•·–—-]"
_REWRITES = (
    (r"\x1b\[[\d;]*m|[\u200b\u200e\u200f]", ""),  # a terminal's colours, and invisible marks
    (r"[^\S\t\n]+$|^```.*|^[-=_*:| \t]+$|(?<!\S)\[(?=[^\[\]\n]+\]\(http)", ""),  # fences, rules and links
    (r"\]\(http\S*\)|(?:[ :|>→–—-]{1,4}[(<]?)?(?:https?://|www\.)\S+", ""),
    (r"^(\d+\. .*?(?: [-–—] | by ).*+)((?:\n  (?! *(?:\d|w/)).*)*)", lambda m: m[1] + re.sub(".", "", m[2])),
    (r"[^\S\t\n]+", " "),  # above and below: a chatbot's comments on each track
    (r'^(.{,200}?(?: [-–—] | by ).{,200}?\w\W?[*"”]{1,3}(?: \(\d{4}\))?)(?::| [-–—]|—) ?\w.*', r"\1"),
    *2 * [(r"(?<![\w*])(\*\*?|__?)(?=[^\s*_])(.{1,200}?)(?<![\s*])\1(?![\w*])", r"\2")],  # but not "F**k"
    (r"^\|(.*)\|$", lambda row: row[1].replace("|", "\t")),
    (r'^"(.*"\t".*)"$', lambda row: row[1].replace('"\t"', "\t")),
    (r" ?[–—]?\t ?", "\t"),
    # A length in brackets, and a record label as 1001Tracklists writes it.
    (rf"^ |[ \t]++$|(?<=\S){_GAP}{{,3}}[\[(]{_TIME}[\])]$| \[[A-Z][A-Z\d &'./()-]{{3,}}\]$", ""),
    (r"(?i)\A(?!.*artist)([a-z].*\n\n)(?=.+\n.+\n.)", r"# \1"),  # a first line that is set apart
)  # fmt: skip
_NO_TRACK = re.compile(
    r"(?i)^\D*:$|^#+ |^[©℗]|\bid - id$| @\w+$|^\W*(?:follow (?:us|me on)|subscribe|(?:track|set) ?list|"
    r"side [a-h1-4]|(?:disc|cd) ?\d(?![-.]\d)|total(?: time|\t\t\S*)|here(?: is|.s| are) .*(?:list|songs)|"
    r"(?:mixed|curated|art(?:work)?|photo) by|(?:spotify|instagram|bandcamp|soundcloud|facebook)$)(?!\w)"
)
_BULLET = re.compile(rf"^(?:(?:[-*+>·–—]|w/) |[•▪►▶●🎵🎶\ufe0f] ?|[\[(]{_TIME}[\])]{_GAP}*)+")
_START, _END = re.compile(rf"^{_TIME}{_GAP}*"), re.compile(rf"{_GAP}{{1,4}}{_TIME}$")
_NUMBER = re.compile(
    r"^(?i:track |cd)?[#\[(]?(?:(?:\d[-.]|[A-H]{1,2})?(\d{1,5})[a-f]?|(?:[A-H]|[IVX]+)(?=[.)] |\t))"
    r"(?:([.):\]\t])\s*+(?!\d)|([.):\]])?\s+)(?:[-–—|] )?"
)
_DASH = re.compile(rf" (?:[-–—−]|--) (?!(?:\d{{4}} )?{VERSION}[^-–—]* [-–—] )|(?<=\S)[–—]|[–—](?=\S)")
_TAB, _BY = re.compile("\t"), re.compile(" by ")
_SEPARATORS = _DASH, _TAB, _BY, *map(re.compile, (" [|/~•·] ", ": ", " -|- "))
_HEADERS = [
    {each.replace("_", " ") for kind in HEADERS.values() for each in (name, *kind.get(name, ()))}
    for name in ("artist", "track_title")
]
_QUOTED = re.compile(r"""^(?:["“«]([^"“”»]+)["”»]|['‘](.+)['’])(?=$| [(\[])""")
_YEAR = re.compile(r" [(\[]((?:19|20)\d\d)[)\]]$")


def read_pasted_list(path: Path, stored: IsStored) -> Iterator[tuple[int, Playlist]]:
    """Reads lines that each name an artist and a title. A line above them is the playlist's title."""
    source = read_lines(path)
    text = "".join(line.rstrip("\n")[:25_000] + "\n" for line in islice(source, 4 * MAX_TRACKS))
    for pattern, plain in _REWRITES:
        text = re.sub(pattern, plain, text, flags=re.MULTILINE)  # type: ignore[call-overload]
    written = {at: line for at, line in enumerate(text.split("\n"), 1) if line.strip()}
    lines = {at: line for at, line in written.items() if not _NO_TRACK.search(line)}
    names = _names(path, lines, stored)
    if not any(names.values()) or 2 * len(names) < len(lines) or next(source, None):
        name = "Standard input" if path == STANDARD_INPUT else str(path)
        raise LinernotesError(f'{name} is neither a list of "artist - title" lines nor a table with a header')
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


def _names(path: Path, written: dict[int, str], stored: IsStored) -> dict[int, tuple[str, ...]]:
    """The artist and title of each line that has them. A header has neither."""
    lines = _unmarked(written)
    firsts = [re.sub("\t.*", "\t", line) for line in lines.values()]
    counts = {sign: sum(bool(sign.search(line)) for line in firsts) for sign in _SEPARATORS}
    sign = max(counts, key=lambda each: counts[each] * (each is _DASH or 2 * counts[each] > len(lines)))
    names: dict[int, tuple[str, ...]] = {}
    rows, header = {}, None
    for at, line in written.items():
        line = line if header and sign is _TAB else lines.get(at, line)
        cells = [
            cell.strip() for cell in (sign if sign.search(line) else _DASH).sub("\t", line, 1).split("\t")
        ]
        artist, title = ([n for n, cell in enumerate(cells) if cell.lower() in x] for x in _HEADERS)
        by = [(line[each.end() :], line[: each.start()]) for each in _BY.finditer(line[:300])]
        sure = [x for x in by if _QUOTED.match(x[1]) or note_for_credits((AFTER_ARTIST.sub("", x[0]),))]
        is_named = by and note_for_credits(tuple(cells[:2]))  # as in "Trampled by Turtles - Codeine"
        if artist and title:
            names[at], header = (), (artist[0], max(title, key=lambda n: cells[n].lower() != "track"))
        elif header and len(cells) > max(header) and (at in lines or sign is _TAB):
            names[at] = cells[header[0]], cells[header[1]]
        elif at in lines and by and (sign is _BY or (sure and " by " in cells[0] and not is_named)):
            names[at] = (sure or by[-1:])[0]
        elif at in lines and (cells[1:] or re.match(r"\W?\d", written[at].removesuffix(line))):
            rows[at] = cells[:20]
    pairs = {at: cells for at, cells in rows.items() if sum(map(bool, cells)) > 1}
    columns = list(zip_longest(*pairs.values(), fillvalue=""))
    worded = [each for each in columns if 2 * sum(any(map(str.isalpha, x)) for x in each) >= len(each)]
    if sides := worded[:5] if worded[1:] else columns[:2]:
        artists = sides.pop(artist_side(path, sides, stored))
        titles = max(sides, key=lambda side: min(len(set(side)), 2 * len(side) / 3))  # albums repeat
        names |= zip(pairs, zip(artists, titles, strict=True), strict=True)
    untold = {at: ("", cells[0]) for at, cells in rows.items() if not cells[1:]}  # such as "0:00 Intro"
    return names | untold if len(untold) < len(names) else names


def _unmarked(written: dict[int, str]) -> dict[int, str]:
    """The lines without bullets, positions and times. If all tracks have those, other lines are left out."""
    lines = {at: _BULLET.sub("", line) for at, line in written.items()}
    for mark in (_START, _END, _NUMBER, _BULLET, _START):
        found = [each for line in lines.values() if (each := mark.search(line))]
        # A single time is more likely a name, as in "Jay-Z - 4:44".
        if (
            _are_positions(found, len(lines))
            if mark is _NUMBER
            else found[1:] or any("0:00" in x[0] for x in found)
        ):
            lines = {at: mark.sub("", line) for at, line in lines.items()}
    marked = {at: line for at, line in lines.items() if line != written[at]}
    inside = lines.keys() - marked.keys() & set(range(min(marked, default=0), max(marked, default=0)))
    return lines if len(marked) < 2 or any(_DASH.search(lines[at]) for at in inside) else marked


def _are_positions(found: list[re.Match[str]], n_lines: int) -> bool:
    """Bare numbers must count up or down, or start again, so that "50 Cent" and "D12" keep their names."""
    numbers = [int(each[1] or 1) for each in found]
    steps = sum(after in (before - 1, before + 1, 1) for before, after in pairwise(numbers))
    has_marks = all(each[2] or each[3] for each in found) and 2 * len(found) > n_lines
    return has_marks or 2 * steps > len(found) - 1 > 0 or (numbers == [1] and n_lines < 3)
