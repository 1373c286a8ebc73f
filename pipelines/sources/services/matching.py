"""Whether two services' tracks are the same recording. No match is better than a wrong one.

Each kind of evidence adds a named penalty, or takes one off. Tracks match if the sum is below 1.
"""

from collections.abc import Collection, Iterator
from math import inf

import regex
from rapidfuzz.fuzz import ratio

from linernotes.pipelines.sources.records import Track
from linernotes.pipelines.sources.services.track_names import (
    Title,
    artist_forms,
    bare_title,
    joined_artists,
    kinds_of_album,
    loose,
    parse_title,
)

_EXACT_MS, _NEAR_MS, _NEAR_WITH_A_CODE_MS = 1_000, 3_000, 10_000
# Penalties, by what it takes to make up for them.
_SLIGHT = 0.3
_NEEDS_A_LENGTH = 0.8
_NEEDS_EXACT_LENGTH_OR_ALBUM = 1.0
_NEEDS_BOTH = 1.5
_AGREES = -0.35
_CLASSICAL = regex.compile(
    r"\b(?:(?:op|bwv|kv?|rv|hwv|hob|woo|d|s|no) \d|[a-g] (?:flat |sharp )?(?:major|minor)\b)"
    r"|^(?:\d+ |[ivx]+ )?(?:allegr|adagi|andant|larg|presto|vivace|menuet|scherzo|rondo|aria$|prelude$)"
)
_COMMON_TITLE = regex.compile(
    r"(?:intro|outro|interlude|untitled|skit|track|main theme|end credits)(?: \d+)?"
)
_COMMON_ALBUM = regex.compile(r"\b(?:hits|best|collection|christmas|classics|songs|essential|live)\b")
_IMITATOR = regex.compile(r"\b(?:tribute|karaoke|covers?|style|revival|experience|show|players|singers)\b")
_GENERATION = regex.compile(r" (?:jr|sr|junior|ii|iii)$")
_MAYBE_ANOTHER_TAKE = regex.compile(r"\b(?:live|alive|remixes|remixed|demos)\b|^at\b")
_SCRIPTS = [regex.compile(rf"\p{{{name}}}") for name in ("Latin", "Cyrillic", "Greek", "Arabic", "Hebrew")]

Penalties = Iterator[tuple[str, float]]


def search_words(track: Track) -> str:
    title = parse_title(track.title)
    return " ".join(
        [track.artist or "", bare_title(track.title or ""), *sorted(title.details | title.performances)]
    )


def same_recording(wanted: Track, found: Track) -> bool:
    return distance(wanted, found) < 1


def distance(wanted: Track, found: Track) -> float:
    if wanted.isrc and wanted.isrc == found.isrc and isrc_is_credible(wanted, found):
        return -1
    return sum(penalties(wanted, found).values()) if wanted.title else inf


def penalties(wanted: Track, found: Track) -> dict[str, float]:
    ours, theirs = parse_title(wanted.title), parse_title(found.title)
    return dict(
        [
            ("title", _title(ours, theirs)),
            ("artist", _artist(wanted, found)),
            ("length", _length(wanted, found)),
            ("isrc", _SLIGHT * bool(wanted.isrc and found.isrc and wanted.isrc != found.isrc)),
            *_version(wanted, found, ours, theirs),
            *_album(wanted, found, ours),
            *_guests(wanted, found, ours, theirs),
        ]
    )


def isrc_is_credible(wanted: Track, found: Track) -> bool:
    """Whether a track found by ISRC is the wanted one, since two songs can share a code.

    Two of title, artist and length must agree. Names in different scripts count if something else agrees.
    """
    ours, theirs = parse_title(wanted.title), parse_title(found.title)
    if theirs.performances - ours.performances - kinds_of_album(wanted.album) - set(ours.name.split()):
        return False
    if length_gap(wanted, found) > _NEAR_WITH_A_CODE_MS:
        return False
    agree = [
        _title(ours, theirs) < inf,
        not wanted.artists or _artist(wanted, found) < _NEEDS_BOTH,
        _length(wanted, found) < 0,
    ]
    foreign = _in_other_scripts(wanted.title, found.title) or _in_other_scripts(wanted.artist, found.artist)
    return not wanted.title or sum(agree) + (foreign and (agree[2] or _length(wanted, found) == 0)) >= 2


def length_gap(wanted: Track, found: Track) -> int:
    return abs(wanted.duration_ms - found.duration_ms) if wanted.duration_ms and found.duration_ms else 0


def _length(wanted: Track, found: Track) -> float:
    if not (wanted.duration_ms and found.duration_ms):
        return _SLIGHT
    gap = length_gap(wanted, found)
    return _AGREES if gap <= _EXACT_MS else 0 if gap <= _NEAR_MS else inf


def _title(ours: Title, theirs: Title) -> float:
    if ours.name.replace(" ", "") == theirs.name.replace(" ", "") or _whole(ours) == _whole(theirs):
        return 0
    if _numbers(ours.name) != _numbers(theirs.name):
        return inf
    words, others = (set(title.name.split()) - {"no", "in", "the"} for title in (ours, theirs))
    if _CLASSICAL.search(ours.name) and _numbers(ours.name) and (words <= others or others <= words):
        return _SLIGHT if words == others else _NEEDS_A_LENGTH  # one adds the composer, the key or a nickname
    if words - others and others - words and min(map(len, words ^ others)) <= 2:
        return inf  # in so short a word, a letter is no slip: "A Minor" and "B Minor", or "He" and "She"
    return _NEEDS_EXACT_LENGTH_OR_ALBUM if len(ours.name) > 8 and ratio(ours.name, theirs.name) >= 92 else inf


def _artist(wanted: Track, found: Track) -> float:
    """The penalty for different artists. Services may order a duet's artists differently, or join them."""
    if not (wanted.artist and found.artist):
        return 0 if wanted.artists == found.artists != () else inf
    both_ways = (wanted, found), (found, wanted)
    if any(_share(one.artists[:1], other.artists) for one, other in both_ways):
        return 0
    ours, theirs = (loose(track.artist) for track in (wanted, found))
    if set(_IMITATOR.findall(ours)) != set(_IMITATOR.findall(theirs)):
        return inf
    if _GENERATION.sub("", ours) == _GENERATION.sub("", theirs):  # "Hank Williams" and "Hank Williams Jr."
        return _NEEDS_BOTH
    if any(_share(joined_artists(one.artist or ""), other.artists) for one, other in both_ways):
        return _SLIGHT
    if _share(wanted.artists, found.artists):
        return _NEEDS_A_LENGTH
    words, others = sorted((set(ours.split()), set(theirs.split())), key=len)
    if len(words) > 1 and words <= others:  # "Sasha Sloan" and "Sasha Alex Sloan"
        return _NEEDS_A_LENGTH
    if (words and words <= others) or (len(ours) > 5 and ratio(ours, theirs) >= 85):
        return _NEEDS_EXACT_LENGTH_OR_ALBUM
    # Artists change their names. But a cover's single has the song's title too, so that album proves little.
    is_single = parse_title(wanted.album).name == parse_title(wanted.title).name
    is_telling = not (
        is_single or _COMMON_ALBUM.search(loose(wanted.album)) or _CLASSICAL.search(loose(wanted.title))
    )
    return _NEEDS_BOTH if is_telling else inf


def _version(wanted: Track, found: Track, ours: Title, theirs: Title) -> Penalties:
    in_name = set(ours.name.split())  # an album may be named after a song such as "Long Live"
    our_album, their_album = (kinds_of_album(track.album) - in_name for track in (wanted, found))
    if (
        theirs.performances - ours.performances - our_album
        or ours.performances - theirs.performances - their_album
    ) or their_album - our_album - ours.performances:
        yield "performance", inf
    elif our_album - their_album - theirs.performances:
        yield "performance", _NEEDS_EXACT_LENGTH_OR_ALBUM
    if ours.details != theirs.details:  # the venue, or the remixer
        fewer, more = sorted((ours.details, theirs.details), key=len)
        yield "details", inf if not fewer <= more else _SLIGHT if fewer else _NEEDS_EXACT_LENGTH_OR_ALBUM
    if ours.versions != theirs.versions:
        yield "version", inf
    if ours.subtitles != theirs.subtitles and _whole(ours) != _whole(theirs):
        both_add = ours.subtitles - theirs.subtitles and theirs.subtitles - ours.subtitles
        yield "subtitle", inf if both_add else _NEEDS_EXACT_LENGTH_OR_ALBUM
    if ours.is_cut != theirs.is_cut:
        yield "edit", _NEEDS_A_LENGTH


def _album(wanted: Track, found: Track, title: Title) -> Penalties:
    ours, theirs = parse_title(wanted.album), parse_title(found.album)
    our_hints, their_hints = (
        set(_MAYBE_ANOTHER_TAKE.findall(loose(track.album))) - set(title.name.split())
        for track in (wanted, found)
    )
    if our_hints != their_hints and not title.performances:
        yield "album may hold another take", _NEEDS_A_LENGTH
    albums = [ours.name, theirs.name]
    if all(albums) and ours.name == theirs.name:
        # "Red" and "Red (Taylor's Version)"
        if ours.versions != theirs.versions:
            yield "album", _NEEDS_BOTH * (not title.versions)
        elif our_hints == their_hints or title.performances:
            yield "album", _AGREES
        return
    if _CLASSICAL.search(title.name):
        # The composer is credited on every recording of a work, so only a performer or the album tells.
        is_performer = _share(wanted.artists[1:], found.artists) or _share(
            found.artists[1:], wanted.artists[:1]
        )
        if not is_performer and wanted.artists != found.artists[: len(wanted.artists)] and not all(albums):
            yield "performer", _NEEDS_EXACT_LENGTH_OR_ALBUM
        elif not is_performer and all(albums):
            yield "performer", inf
    elif all(albums) and (
        _COMMON_TITLE.fullmatch(title.name) or "live" in title.performances | kinds_of_album(wanted.album)
    ):
        yield "album", _NEEDS_EXACT_LENGTH_OR_ALBUM


def _guests(wanted: Track, found: Track, ours: Title, theirs: Title) -> Penalties:
    """Rules a match out if the two name different guests. A guest whom only one names is usual."""
    our_words, their_words = (set(loose(" ".join(track.artists)).split()) for track in (wanted, found))
    is_shared = ours.guests & (theirs.guests | their_words) or theirs.guests & our_words
    if ours.guests and theirs.guests and not is_shared:
        yield "guests", inf


def _share(credits: Collection[str], others: Collection[str]) -> bool:
    ours, theirs = ({form for name in names for form in artist_forms(name)} for names in (credits, others))
    return bool(ours & theirs)


def _whole(title: Title) -> list[str]:
    words = " ".join([title.name, *title.subtitles]).split()
    return sorted("and" if word == "n" else word for word in words if word != "the")


def _numbers(words: str) -> set[str]:
    return set(regex.findall(r"\d+", words))


def _in_other_scripts(one: str | None, other: str | None) -> bool:
    ours, theirs = ([bool(script.search(name or "")) for script in _SCRIPTS] for name in (one, other))
    return bool(one and other) and ours != theirs
