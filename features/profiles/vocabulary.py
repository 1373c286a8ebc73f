"""The genres, feels, themes and occasions that a profile can hold, read from `lexicon/`."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from importlib.resources import files

import regex

from linernotes.features.text.names import fold

_LEXICON = files(__package__) / "lexicon"
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
_AND = regex.compile(r"&|(?<=\s)['’]?n['’]?(?=\s)|'n'")
_DECADE = regex.compile(r"\b(19|20)?(\d)0s\b")
DECADE_WORDS = ("fifties", "sixties", "seventies", "eighties", "nineties", "noughties")


@lru_cache(maxsize=65_536)
def plain(text: str) -> str:
    """Lower-case words without accents or punctuation: "Rock 'n' Roll" gives "rock and roll"."""
    if text.isascii() and text.replace(" ", "").isalnum() and " n " not in text.lower():
        return " ".join(text.lower().split())  # the same, five times as fast
    return " ".join(_WORD.findall(_AND.sub(" and ", fold(text)).replace("'", "")))


def decades_in(words: str) -> list[str]:
    """The decades that plain text names, each as "1980s"."""
    years = [
        int(f"{century or ('20' if tens < '3' else '19')}{tens}0") for century, tens in _DECADE.findall(words)
    ]
    years += [1950 + 10 * DECADE_WORDS.index(word) for word in words.split() if word in DECADE_WORDS]
    return [f"{year}s" for year in years]


@dataclass(frozen=True)
class Genre:
    parents: tuple[str, ...] = ()
    breadth: int = 0
    """1 or 2 for a name that says little."""
    feel: str | None = None
    """What it is by nature: energetic or calm."""
    is_family: bool = False


@dataclass(frozen=True)
class Quality:
    """A feel, a theme or an occasion. `lexicon/words.toml` explains the fields."""

    name: str
    said: str = ""
    tags: str = ""
    titles: str = ""
    values: dict[str, list[float]] = field(default_factory=dict)
    heard: dict[str, list[float]] = field(default_factory=dict)
    suits: list[str] = field(default_factory=list)
    against: list[str] = field(default_factory=list)
    of_artists: bool = False
    is_always_named: bool = False
    genre: str | None = None
    genres: list[str] = field(default_factory=list)
    moods: list[str] = field(default_factory=list)

    def is_said_in(self, words: str) -> bool:
        return bool(pattern(self.said).search(words))


@cache
def pattern(alternatives: str) -> re.Pattern[str]:
    """Matches whole plain words, or with no alternatives nothing. `re` compiles faster than `regex`."""
    return re.compile(rf"(?<![^ ,])(?:{_one_line(alternatives)})(?![^ ,])" if alternatives else "(?!)")


def _one_line(text: str) -> str:
    return text.replace("\n", "")


def _lines(name: str) -> list[str]:
    return regex.findall(r"(?m)^[^#\n].*", (_LEXICON / name).read_text(encoding="utf-8"))


class Vocabulary:
    def __init__(self) -> None:
        self.genres: dict[str, Genre] = {}
        self.spellings: dict[str, str] = {}
        """A genre's name by each plain way of saying it."""
        self.genre_tags: dict[str, str] = {}
        """The same, with the further tags that mean it."""
        for line in _lines("genres.txt"):
            self._add_genre(line)
        for name, others in (line.split(" | ") for line in _lines("translations.txt")):
            self.genre_tags |= dict.fromkeys(map(plain, others.split(",")), name)
        unspaced = {tag.replace(" ", ""): name for tag, name in self.genre_tags.items()}
        self.genre_tags = unspaced | self.genre_tags
        words = tomllib.loads((_LEXICON / "words.toml").read_text(encoding="utf-8"))
        self.junk, self.fillers = pattern(words["junk"]), set(words["fillers"].split())
        self.reissues = {field: pattern(each) for field, each in words["reissues"].items()}
        origins = {
            word: name
            for name, others in words["origins"].items()
            for word in (name.lower(), *others.split())
        }
        self.origins = {word: name for word, name in origins.items() if word.islower()}
        self.countries = {code: name for code, name in origins.items() if code.isupper()}
        """An origin by its ISO code."""
        self.contexts = {
            name: (
                regex.compile(rf"(?r)(?:{_one_line(each['before'])})$"),
                regex.compile(_one_line(each.get("after", "(?!)"))),
            )
            for name, each in words["contexts"].items()
        }
        self.sung = set(words["sung"].split(", "))
        self.kindred = [{name.strip() for name in each.split(",")} for each in words["kindred"]]
        self.idioms, self.outside_facts = pattern(words["idioms"]), pattern(words["outside_facts"])
        self.said_origins = pattern("|".join(self.origins))
        self.capitalised = set(words["capitalised"].split())
        self.places = {name.strip() for name in words["places"].split(",")}
        self.feels, self.themes, self.occasions = (
            {name: Quality(name, **fields) for name, fields in words[kind].items()}
            for kind in ("feels", "themes", "occasions")
        )

    def _add_genre(self, line: str) -> None:
        marked, *lists = line.split("|")
        parents, spellings, tags = (
            [item.strip() for item in each.split(",") if item.strip()] for each in lists
        )
        name = marked.rstrip(" *!~")
        feel = "energetic" if "!" in marked else "calm" if "~" in marked else None
        self.genres[name] = Genre(tuple(parents), marked.count("*"), feel, not parents)
        self.spellings |= dict.fromkeys(map(plain, (name, *spellings)), name)
        self.genre_tags |= dict.fromkeys(map(plain, (name, *spellings, *tags)), name)

    def genre(self, name: str) -> Genre:
        """The genre of this name. An unlisted one, such as "pirate metal", is a kind of its ending."""
        if name in self.genres:
            return self.genres[name]
        head = self.head_of(plain(name))
        return Genre((head,) if head else ())

    def is_term(self, words: str) -> bool:
        """Whether plain words name a genre, an origin or a theme."""
        is_theme = any(pattern(theme.said).fullmatch(words) for theme in self.themes.values())
        return words in self.spellings or words in self.origins or is_theme

    def head_of(self, tag: str) -> str | None:
        """The listed genre with which a plain tag ends."""
        words = tag.split()
        endings = (" ".join(words[start:]) for start in range(len(words)))
        return next((self.genre_tags[ending] for ending in endings if ending in self.genre_tags), None)

    @lru_cache(maxsize=8192)  # noqa: B019 - there is one vocabulary
    def lineage(self, name: str) -> tuple[str, ...]:
        """The genre, then all that it is a kind of. A family comes last."""
        above = (each for parent in self.genre(name).parents for each in self.lineage(parent))
        return tuple(dict.fromkeys([name, *above]))

    @lru_cache(maxsize=8192)  # noqa: B019
    def feels_of(self, genre: str) -> tuple[str, ...]:
        """The feels that a genre has by nature."""
        own = self.genre(genre).feel
        return tuple(
            name for name, feel in self.feels.items() if genre in feel.genres or own in (name, *feel.moods)
        )

    @lru_cache(maxsize=65_536)  # noqa: B019
    def are_nested(self, one: str, other: str) -> bool:
        return one in self.lineage(other) or other in self.lineage(one)

    @lru_cache(maxsize=8192)  # noqa: B019
    def precision(self, name: str) -> float:
        """How much a genre's name says: 1 for a family such as jazz, more for a narrow one, less for pop."""
        depth = len(self.lineage(name)) - 1  # the last term settles a tie for the narrower
        return 0.8 ** self.genre(name).breadth * (1 + 0.14 * min(depth, 2)) + depth / 1000

    @lru_cache(maxsize=8192)  # noqa: B019
    def kin(self, name: str) -> frozenset[str]:
        """The families in which tags may file a genre's music: its own, those in its name, and neighbours."""
        named = (self.genre_tags[word] for word in plain(name).split() if word in self.genre_tags)
        own = {self.family(each) for genre in (name, *named) for each in self.lineage(genre)}
        return frozenset(own.union(*(group for group in self.kindred if self.family(name) in group)))

    def family(self, name: str) -> str:
        """The broadest genre above this one, following each first parent."""
        parents = self.genre(name).parents
        return self.family(parents[0]) if parents else name

    @cached_property
    def said_genres(self) -> re.Pattern[str]:
        """A pattern that finds the longest name of a genre in plain text."""
        return pattern("|".join(sorted(self.spellings, key=len, reverse=True)))

    @cached_property
    def any_theme_in_title(self) -> re.Pattern[str]:
        return pattern("|".join(theme.titles for theme in self.themes.values() if theme.titles))


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary()
