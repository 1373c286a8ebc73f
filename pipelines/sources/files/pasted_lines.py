"""Finds the lines of a paste that may be tracks, and takes off whatever in them is no name."""

from collections.abc import Iterable
from itertools import pairwise
from unicodedata import normalize

import regex

from linernotes.pipelines.sources.files.artist_side import VERSION, is_noted

Lines = dict[int, str]  # by their numbers

# "Title - Remastered 2009 - Artist" parts at its second dash.
_VERSION_FIRST = rf"[^-–—]{{,30}}{VERSION}(?: \d{{4}}| (?:at|in|from) [^-–—]{{,80}})? [-–—] "
_TIGHT_DASH = r"(?:(?<=\S)[–—]|[–—](?=\S))(?!.{,40} [-–—] )"  # but not in "Run–D.M.C. - It's Tricky"
DASH = regex.compile(rf" (?:[\p{{Pd}}−]|--) (?!{_VERSION_FIRST})|{_TIGHT_DASH}")
_CLOCK = r"[\d?]{1,3}(?:[:：][\d?]{2}){1,2}(?:\.\d+)?"  # 3:35 or 1:03:35
_SPELLED = r"""\d{1,3}(?:(?:[.'’]\d\d){1,2}["”]?| ?m(?:in)? ?\d\d? ?s(?:ec)?| ?min)"""  # 3.35, 3'35 or 3m35s
_MOMENT = rf"(?:{_CLOCK}|{_SPELLED})(?![:.]?\d)(?i: ?(?:[ap]m|mins?)\b)?"
_TIME = rf"(?:\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}},? )?{_MOMENT}(?: ?(?:[-–—~/→]|to|-+>) ?{_MOMENT})?"
_GAP = r"[ \t|/@:~•·–—-]"
_TRACK = r"(?: [-–—] | by )"
_TITLE, _ARTIST = r"(?:title|song|track): (?P<title>.{1,200}?)", r"artist: (?P<artist>.{1,200}?)"
_NEXT = r"[\s,;|*–—-]{1,9}"
_MARKUP = (
    (r"\x1b\[[\d;]*m|[\u200b\u200e\u200f\ufe0f]|\\(?=[-.*_()\[\]])", ""),  # colours, invisible marks, escapes
    (r"(?<!\s)[^\S\t\n]++$|^```.*|^[-=_*:| \t]+$|^#+ (?=\**\d+\. )", ""),  # fences, rules, tracks as headings
    (r"(?<!\S)\[(?=[^\[\]\n]+\]\(http)|\]\(http\S*\)", ""),  # a link keeps its text
    (r"(?:[ :|>→–—-]{1,4}[(<]?)?(?:https?://|www\.|\b\w{1,40}\.(?:com|ly|be|to|ee)/)\S+", ""),  # addresses
    # Emphasis, but not "F**k". It stays marked as ⟦…⟧ for the next few rules.
    *2 * [(r"(?<![\w*`])(\*{1,3}|__?|`)(?=[^\s*_])(.{1,200}?)(?<![\s*])\1(?![\w*])", r"⟦\2⟧")],
    (r"⟦(\w{1,6})(?::⟧|⟧:)", r"\1:"),
    (rf"(?i)\b(?:{_TITLE}{_NEXT}{_ARTIST}|{_ARTIST}{_NEXT}{_TITLE})$", r"\g<title> by \g<artist>"),
    # A chatbot's comment: indented below a numbered track, or behind a name in bold or quotes.
    (rf"^(⟦?\d+\.⟧? .*?{_TRACK}.*+)((?:\n  (?! *(?:\d|w/)).*)*)", lambda m: m[1] + "\n" * m[2].count("\n")),
    (rf'^(.{{,200}}?{_TRACK}(?:.{{,200}}?⟧|["“][^"“”\n]++["”])(?: \(\d{{4}}\))?)(?::| [-–—]|—) ?\w.*', r"\1"),
    ("[⟦⟧]", ""),
    (r"[^\S\t\n]+", " "),
    (r"^\|(.*)\|$", lambda row: row[1].replace("|", "\t")),  # a row of a Markdown table
    (r'^"(.*"\t".*)"$', lambda row: row[1].replace('"\t"', "\t")),  # cells in quotes
    (r" ?[–—]?\t ?", "\t"),
    (r"^([①-⑳])|^(\d+)\u20e3", lambda number: f"{normalize('NFKC', number[1] or number[2])}."),
    (rf"(?<=\S){_GAP}{{,3}}[\[(](?={_CLOCK}){_TIME}[\])]", ""),  # a length in brackets
    (r"^ |(?<!\s)[ \t]++$|(?<=[\w)]) \p{So}++$| \[[A-Z][A-Z\d &'./()-]{3,}\]$", ""),  # emoji, a [LABEL]
)  # fmt: skip
_NO_TRACK = regex.compile(
    r"(?i)^\D*:$|^#+ |^#\p{L}+ #|^[©℗]|^[=~*-]{3}.*[=~*-]{3}$|^\[[^\]]*\]$|\bid - id$| \w*@[\w.]+$|"
    r"\b(?:rights reserved|copyright|let me know if|thanks for (?:listen|watch)ing)\b|"
    r"^\W*(?:follow (?:us|me on)|subscribe|(?:track|set) ?list|here(?: is|.s| are) .*(?:list|songs)|"
    r"(?:side [a-h]|(?:side|part|hour|disc|cd) ?\d)(?![-.]\d|.+ [-–—] )|total(?: \w+)? (?:time|length)|"
    r"total\t\t\S*|(?:mixed|mastered|curated|compiled|playlist|art|photo) by|"
    r"(?:artwork|mastering)(?= by| [-–—]|:)|(?:spotify|instagram|bandcamp|soundcloud|facebook)$)(?!\w)"
)
_BULLET = regex.compile(
    rf"^(?:(?:[\p{{Sm}}\p{{Pd}}*·»]{{1,2}}|w/|\[[ x]\]) |[\p{{So}}•◦‣] ?|[\[(【「]{_TIME}[\])】」]{_GAP}*)+"
)
_START = regex.compile(rf"^{_TIME}[.)]?{_GAP}*")
_END = regex.compile(rf"(?:,| at| ?\.{{3,80}})?{_GAP}{{1,4}}[\[(]?{_TIME}[\])]?$")
_POSITION = regex.compile(
    r"^(?i:track |side |cd|no\. ?)?[#\[(]?"
    r"(?:(?:\d[-.]|[A-Ha-h]{1,2}[-.]?)?(?P<number>\d{1,5})[a-f]?"
    r"|[IVX]+(?=[.)] |\t)|(?P<side>[A-H]){1,2}(?=\W?\s))"
    r"(?:(?P<dot>\.\)|[.):\]\t．、])\s*+(?!\d)|(?P<dot>[.):\]/º°])?\s+)(?:[-–—|] )?"
)
# These may be part of a name, unless nearly all tracks end so.
_SHARED_ENDS = (
    r"(?i)\.(?:mp3|m4a|flac|wav|ogg|aiff?)$|(?<!\.)\.$",
    rf" \[(?![^\[\]]*(?:{VERSION}|\d{{4}}|feat))[^\[\]]+\]$",  # a record label
    rf"(?<={_TRACK}.{{1,200}})(?:: | [-–—] |—| \()(?:[Aa]n? |\S+ )(?:\p{{Ll}}\S*+(?: |$)){{2}}.*",  # prose
)


def plain_lines(lines: Iterable[str]) -> Lines:
    """The lines that hold anything, without Markdown and links. A table's cells are parted by tabs."""
    text = "".join(line.rstrip("\n")[:25_000] + "\n" for line in lines)
    for pattern, plain in _MARKUP:
        text = regex.sub(pattern, plain, text, flags=regex.MULTILINE)
    return {at: line for at, line in enumerate(text.split("\n"), 1) if line.strip()}


def track_lines(written: Lines) -> Lines:
    """The lines without headings, footers, bullets, positions and times."""
    heading = next((at for at, line in written.items() if regex.match(r"(?i)\W*track ?list", line)), 0)
    first = heading if sum(at < heading for at in written) <= 2 else 0
    kept = {at: line for at, line in written.items() if at > first and not _NO_TRACK.search(line)}
    timed = _untimed(_untimed(kept, _START), _END)
    numbered = unnumbered(timed)
    lines = _untimed(numbered, _START)
    lines = {at: line for at, line in lines.items() if line and not line.isdigit()}
    marked = [at for at in lines if lines[at] != kept[at]]
    others = [at for at in lines if lines[at] == kept[at] and DASH.search(lines[at])]
    is_numbered = any(numbered[at] != timed[at] for at in marked)
    if is_numbered or len(marked) > max(1, len(others) / 3):
        # A DJ set's list may lack some times, but a numbered list lacks no number.
        inside = [at for at in others if marked[0] < at < marked[-1] and not is_numbered]
        noted = [at for at in others if marked[0] < at and any(map(is_noted, DASH.split(lines[at])[:2]))]
        lines = {at: lines[at] for at in sorted({*marked, *inside, *noted})}
    elif len(lines) > 3:
        lines = _without_ends_set_apart(lines, written)
    for end in _SHARED_ENDS:
        if sum(bool(regex.search(end, line)) for line in lines.values()) > max(1, 0.7 * len(lines)):
            lines = {at: regex.sub(end, "", line) for at, line in lines.items()}
    return lines


def _untimed(lines: Lines, time: regex.Pattern) -> Lines:
    """Takes off bullets and times. A single time is more likely a name, as in "Jay-Z - 4:44"."""
    lines = {at: _BULLET.sub("", line) for at, line in lines.items()}
    found = [each[0] for line in lines.values() if (each := time.search(line))]
    is_timed = len(found) > 1 or any("0:00" in each for each in found)
    return {at: time.sub("", line) for at, line in lines.items()} if is_timed else lines


def unnumbered(lines: Lines) -> Lines:
    """Takes off positions. Bare ones must count on, so "50 Cent" and "A Perfect Circle" keep their names."""
    starts = {at: each for at, line in lines.items() if (each := _POSITION.match(line))}
    if any(each[0][0].isdigit() for each in starts.values()):  # then a bare "A" is a word
        starts = {at: each for at, each in starts.items() if not each["side"]}
    found = list(starts.values())
    numbers = [int(each["number"] or 1) for each in found]
    steps = sum(after in (before - 1, before + 1, 1) for before, after in pairwise(numbers))
    sides = [each["side"] or "" for each in found]
    is_in_order = not all(sides) or (sides == sorted(sides) and sides[:1] == ["A"])
    counts_on = all(each["dot"] for each in found) or 2 * steps > len(found) - 1
    n_tracks = sum(at in starts or bool(DASH.search(line)) for at, line in lines.items())
    if len({each[0] for each in found}) > 1:
        are_positions = is_in_order and counts_on and 2 * len(found) >= n_tracks
    else:
        are_positions = sides == [""] and len(lines) < 3 and (numbers == [1] or bool(found[0]["dot"]))
    return lines | {at: lines[at][each.end() :] for at, each in starts.items() if are_positions}


def _without_ends_set_apart(lines: Lines, written: Lines) -> Lines:
    """Leaves out a first or last line that a gap sets apart from a block of tracks, if it names no artist."""
    names = [name for line in lines.values() for name in regex.split(rf"{_TRACK}|\t", line)[:2]]
    for at, step in ((min(lines), 1), (max(lines), -1)):
        block = sorted(lines.keys() - {at})[::step][:3]
        is_apart = not {at - 1, at + 1} & written.keys() and abs(block[0] - block[-1]) == 2
        own = regex.split(rf"{_TRACK}|\t", lines[at])[:2]
        if is_apart and not any(is_noted(name) or names.count(name) > 1 for name in own):
            lines = {number: line for number, line in lines.items() if number != at}
    return lines
