"""Whether two services' tracks are the same recording. No match is better than a wrong one."""

from dataclasses import replace

import regex

from linernotes.features.text.names import fold
from linernotes.pipelines.sources.records import Track

_LENGTH_TOLERANCE_MS = 3_000
_ISRC_LENGTH_TOLERANCE_MS = 10_000
_QUALIFIER = regex.compile(r"[(\[]([^()\[\]]*)[)\]]|\s[-–]\s((?:(?!\s[-–]\s)[^(\[])*)")
_UNBRACKETED_GUEST = regex.compile(
    r"\s(?:feat|(?<!\d\s)ft|featuring)\.?\s[^(\[]*?(?=\s[-–]\s|[(\[]|$)", regex.I
)
# Qualifiers that name a guest, a master or an edition, and so leave the performance as it is.
_NEUTRAL = regex.compile(
    r"(?:feat|ft|featuring|with) .*|from .*(?:soundtrack|motion picture|film|series)"
    r"|(?:(?:remaster|remastered|remasterise|digital|digitally|deluxe|super|expanded|special|anniversary|edition"
    r"|album|single|original|radio|mono|stereo|explicit|lp|ep|bonus"
    r"|version|edit|mix|track|\d{4}|\d+th)(?: |$))+"
)
_OTHER_PERFORMANCE = regex.compile(
    r"\b(?:live|karaoke|tribute|instrumental|acoustic|unplugged|remix|demo|cover|playback|en vivo|ao vivo"
    r"|in concert|originally performed|in the style of|made famous)\b"
)
_OTHER_KIND_OF_ALBUM = regex.compile(
    r"\b(?:live|karaoke|tribute|unplugged|acoustic|instrumental|en vivo|ao vivo|en public|in concert)(?=s?\b)"
)


def loose(name: str | None) -> str:
    """Without case, accents, punctuation or a leading "the". A name such as "!!!" stays as it is."""
    folded = fold(name or "").strip()
    words = regex.findall(r"\w+", regex.sub(r"['.]", "", folded).replace("&", " and "))
    return " ".join(words[1:] if words[:1] == ["the"] and words[1:] else words) or folded


def split_title(title: str | None) -> tuple[str, frozenset[str]]:
    """The name itself, and the qualifiers that make it another version, such as "live" or "part 2"."""
    text = _UNBRACKETED_GUEST.sub("", title or "")
    qualifiers = {loose(found[1] or found[2]) for found in _QUALIFIER.finditer(text)} - {""}
    versions = frozenset(q for q in qualifiers if _OTHER_PERFORMANCE.search(q) or not _NEUTRAL.fullmatch(q))
    name = loose(_QUALIFIER.sub(" ", text))
    return (name, versions) if name else (loose(text), frozenset())


def bare_title(title: str) -> str:
    """As it is spelled, without qualifiers, which each service words in its own way."""
    return " ".join(_QUALIFIER.sub(" ", _UNBRACKETED_GUEST.sub("", title)).split()) or title


def search_words(track: Track) -> str:
    return " ".join([track.artist or "", bare_title(track.title or ""), *sorted(split_title(track.title)[1])])


def same_recording(wanted: Track, found: Track) -> bool:
    """By artist, title, version and length."""
    return (
        bool(wanted.title)
        and split_title(wanted.title) == split_title(found.title)
        and _share_an_artist(wanted, found)
        and length_gap(wanted, found) <= _LENGTH_TOLERANCE_MS
        and not _other_performance(wanted, found)
    )


def isrc_is_credible(wanted: Track, found: Track) -> bool:
    """Two songs can share a code, so two of title, artist and length to the second must agree too."""
    # The code vouches for the recording on whatever album, such as a collection of live and studio takes.
    if (
        _other_performance(wanted, replace(found, album=None))
        or length_gap(wanted, found) > _ISRC_LENGTH_TOLERANCE_MS
    ):
        return False
    same_title = split_title(wanted.title)[0] == split_title(found.title)[0]
    same_artist = not wanted.artists or _share_an_artist(wanted, found)
    same_length = bool(wanted.duration_ms and found.duration_ms) and length_gap(wanted, found) <= 1_000
    return not wanted.title or same_title + same_artist + same_length >= 2


def length_gap(wanted: Track, found: Track) -> int:
    return abs(wanted.duration_ms - found.duration_ms) if wanted.duration_ms and found.duration_ms else 0


def _share_an_artist(wanted: Track, found: Track) -> bool:
    """Services order a duet's artists differently."""
    ours, theirs = ({loose(name) for name in track.artists} for track in (wanted, found))
    return loose(found.artist) in ours or loose(wanted.artist) in theirs


def _other_performance(wanted: Track, found: Track) -> bool:
    """Whether `found` is live, karaoke or the like, by its title or its album, and `wanted` is not."""

    def marks(track: Track) -> set[str]:
        in_title = _OTHER_PERFORMANCE.findall(" ".join(split_title(track.title)[1]))
        return set(in_title + _OTHER_KIND_OF_ALBUM.findall(loose(track.album)))

    # An album may be named after a song such as "Live Forever".
    return bool(marks(found) - marks(wanted) - set(split_title(wanted.title)[0].split()))
