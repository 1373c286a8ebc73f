"""Takes apart the titles and credits of tracks, which each service words in its own way."""

from dataclasses import dataclass, field
from functools import lru_cache

import regex

from linernotes.features.text.names import fold

_QUALIFIER = regex.compile(r"[(\[]([^()\[\]]*)[)\]]|\s[-–—]\s((?:(?!\s[-–—]\s)[^(\[])*)")
_UNBRACKETED_GUEST = regex.compile(
    r"\s(?:feat|(?<!\d\s)ft|featuring)\.?\s([^()\[\]]*?)(?=\s[-–—]\s|[()\[\]]|$)", regex.I
)
_FROM_A_FILM = regex.compile(
    r"""(?i)^(?:\w+ ){0,2}(?:from|de|du|aus) """
    r"""(?:.*["“«]|.*\b(?:soundtrack|picture|film|movie|series|musical)\b)"""
)
_LONE_YEAR = regex.compile(r"(?i)(?<=\s[-–]\s\d{4})(\s)[-–]\s(?=remaster)")  # "2012 - Remaster"
_GUEST = regex.compile(r"(?:feat|ft|featuring|with|duet with|w|avec|con|com|mit|prod|produced by|vs) (.+)")
# Words that name a master or an edition, and so leave the performance as it is.
_EDITION = regex.compile(
    r"\b(?:(?:\d{2,4} )?(?:digital(?:ly)? )?(?:re ?)?master(?:ed|ise|ised|izad[oa])?(?: in)?(?: ?\d{2,4})?"
    r"|(?:\d+th )?anniversary|rudy van gelder|super|deluxe|expanded|special|edition"
    r"|album|original|main|mono|stereo|explicit|clean|dirty|lp|ep|bonus|track|ost"
    r"|(?:music from )?(?:the )?motion picture|soundtrack)\b"
)
# What a video's title adds, in lists that come from YouTube.
_UPLOAD = regex.compile(r"(?:(?:official|music|lyrics?|video|audio|visuali[sz]er|hd|hq|4k|mv)(?: |$))+")
_FILLER = {"version", "mix", "the", "at", "in", "from", "on", "by", "and", "recorded"}
_CUT = regex.compile(r"(?:(?:radio|single|edit|7|45|short|mixed|uk|us|\d{4} (?:stereo |mono )?mix)(?: |$))+")
_PART = regex.compile(r"(?:part|vol|no|op|chapter|act)(?: \w+){1,3}|\d{1,2}")
_DATE = regex.compile(r"(?:\w+ ){0,2}\d{4}")
_PERFORMANCES = {
    "live": r"live|unplugged|en vivo|ao vivo|dal vivo|en directo|en public|in concert",
    "acoustic": r"acoustic|acustico|acustica|acoustique|stripped",
    "remix": r"remix|rmx|rework|bootleg|dub|vip|flip|(?<=\w )mix",
    "karaoke": r"karaoke|tribute|playback|originally performed|in the style of|made famous|cover",
    "instrumental": r"instrumentals?|backing|off vocal|no vocals?",
    "extended": r"extended|12",
    "demo": r"demo|outtake|rehearsal",
    "slowed": r"slowed|reverb",
    "sped up": r"sped|speed up|nightcore",
    "a cappella": r"a ?capp?ella|vocals? only|isolated vocals?",
    "reprise": r"reprise",
}
_PERFORMANCE = {name: regex.compile(rf"\b(?:{words})\b") for name, words in _PERFORMANCES.items()}
_SOME_VERSION = regex.compile(
    r"\b(?:version|ver|edit|mix|sessions?|re ?record\w*|recording|take|redux|reimagined|revisited|orchestral"
    r"|piano|lofi|alternate|without|studios?|interlude|intro|outro|commentary|8d|boosted|\d{4})\b"
    r"|^(?:in |en )?(?:english|spanish|espanol|french|francais|german|deutsch|italian|italiano|portuguese"
    r"|japanese|korean|chinese|mandarin)$"
)
_KIND_OF_ALBUM = {
    "live": regex.compile(
        r"(?<!\b(?:to|we|i|you|they|will|long|and|never) )\blive(?:$| (?:at|in|from|on|\d))|\bunplugged\b"
        r"|\b(?:en vivo|ao vivo|dal vivo|en directo|en public|in concert)\b"
    ),
    "karaoke": regex.compile(r"\b(?:karaoke|tribute)\b"),
    "acoustic": regex.compile(r"\bacoustic\b"),
    "instrumental": regex.compile(r"\binstrumentals?\b"),
}
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_SPELLED = ("one", "two", "three", "four")
_NUMBERS = {word: str(n) for words in (_NUMERALS, _SPELLED) for n, word in enumerate(words, 1)}
_JOINS = regex.compile(r"(?i)\s(?:&|and|y|e|et|und|x|\+|/|vs\.?|with|feat\.?|ft\.?|featuring)\s|[,;]\s")
_BAND = regex.compile(r" (?:duo|trio|quartet|quintet|sextet|septet|octet|band|group|orchestra|ensemble)$")
_STYLISED = str.maketrans({"$": "s", "!": "i", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "λ": "a"})


def loose(name: str | None) -> str:
    """A name without case, accents, punctuation or a leading "the". A name such as "!!!" stays as it is."""
    folded = fold(name or "").strip()
    spaced = regex.sub(r"['‘`]|(?<=\p{L})\.(?!\d)", "", folded)
    words = regex.findall(r"\w+", regex.sub(r"[&+]", " and ", spaced))
    return " ".join(words[1:] if words[:1] == ["the"] and words[1:] else words) or folded


@dataclass
class Title:
    name: str = ""
    guests: set[str] = field(default_factory=set)
    performances: set[str] = field(default_factory=set)
    """Such as `live` or `remix`."""
    details: set[str] = field(default_factory=set)
    """The other words beside those: the venue, or the remixer."""
    versions: set[str] = field(default_factory=set)
    """Any other named version, such as "1987 Version"."""
    subtitles: set[str] = field(default_factory=set)
    is_cut: bool = False
    """Whether it is an edit of the same performance."""

    def _read(self, qualifier: str) -> None:
        words = _numbered(loose(qualifier))
        if _UPLOAD.fullmatch(words):
            return
        if regex.match(r"with .*\b(?:symphony|philharmonic)\b", words):  # usually added years later
            self.subtitles.add(words)
            return
        is_performance = any(_PERFORMANCE[name].search(words) for name in ("live", "remix", "acoustic"))
        if (found := _GUEST.fullmatch(words)) and not is_performance:
            self.guests |= set(found[1].split())
            return
        rest = " ".join(_EDITION.sub(" ", words).split())
        telling = " ".join(word for word in rest.split() if word not in _FILLER)
        if not telling or (
            rest != words and telling.isdigit() and len(telling) in (2, 4) and "version" not in rest
        ):
            return
        if _CUT.fullmatch(telling) or _CUT.fullmatch(rest):
            self.is_cut = True
        elif kinds := {name for name, marks in _PERFORMANCE.items() if marks.search(rest)}:
            self.performances |= kinds - ({"remix"} if "extended" in kinds and "remix" not in rest else set())
            for marks in _PERFORMANCE.values():
                rest = marks.sub(" ", rest)
            self.details |= set(rest.split()) - _FILLER - {"edit", "radio"}
        elif self.performances and _DATE.fullmatch(rest):
            self.details |= set(rest.split())
        elif _PART.fullmatch(rest):
            self.name += f" {rest}"
        elif _SOME_VERSION.search(rest) or "edition" in words:
            self.versions.add(telling)
        else:
            self.subtitles.add(words)


@lru_cache(maxsize=4096)
def parse_title(title: str | None) -> Title:
    guests = {word for found in _UNBRACKETED_GUEST.findall(title or "") for word in loose(found).split()}
    text = _LONE_YEAR.sub(r"\1", _UNBRACKETED_GUEST.sub("", title or ""))
    if not (name := loose(_QUALIFIER.sub(" ", text))):
        return Title(loose(text) or loose(title))
    parsed = Title(_numbered(name), guests)
    in_film_title = False
    for found in _QUALIFIER.finditer(text):
        qualifier = (found[1] or found[2] or "").strip()
        if not in_film_title and not _FROM_A_FILM.match(qualifier):
            for piece in regex.split(r"\s[-–—]\s|\s/\s|(?<!\d)/|/(?!\d)|;", qualifier):
                parsed._read(piece)
        in_film_title ^= len(regex.findall('["“”]', qualifier)) % 2 == 1  # it may hold a dash
    if regex.search(r"(?i)\bunplugged\b", text):
        parsed.performances.discard("acoustic")
    return parsed


def _numbered(words: str) -> str:
    """Spells "Pt. II" and "Part Two" as "part 2"."""
    words = regex.sub(r"\b(?:pt|parte|partie)\b", "part", words)
    return regex.sub(
        r"(?<=\b(?:part|vol|act|chapter) )\w+\b|(?<= )(?:ii|iii|iv|vi|vii|viii|ix)\b|(?<=\d )[ivx]\b",
        lambda found: _NUMBERS.get(found[0], found[0]),
        words,
    )


def bare_title(title: str) -> str:
    """The title as it is spelled, without qualifiers or guests."""
    return " ".join(_QUALIFIER.sub(" ", _UNBRACKETED_GUEST.sub("", title)).split()) or title


def kinds_of_album(album: str | None) -> set[str]:
    """The kinds that an album's title shows, such as live or karaoke. "Too Weird to Live" shows none."""
    pieces = [loose(piece) for piece in regex.split(r"[()\[\]:]|\s[-–—]\s", album or "")]
    return {name for name, marks in _KIND_OF_ALBUM.items() if any(map(marks.search, pieces))}


def artist_forms(credit: str) -> set[str]:
    """A credit's forms for matching: with and without "Trio" or the like, and with "Ke$ha" as "kesha"."""
    credit = credit.removesuffix(" - Topic")  # YouTube's channel for an artist
    plain = loose(
        regex.sub(r"(?<=\w)!(?=\w)|[^!]", lambda found: found[0].translate(_STYLISED), fold(credit))
    )
    return {
        form.replace(" ", "") for whole in (plain, loose(credit)) for form in (whole, _BAND.sub("", whole))
    }


def joined_artists(credit: str) -> list[str]:
    """The names in "A & B", which may also be one band's."""
    return [name for name in _JOINS.split(credit) if name.strip()]
