"""Discogs' ways of writing names, and the key by which its albums meet ours."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from linernotes.pipelines.sources.records import Album
from linernotes.pipelines.sources.services.matching import loose, split_title

VARIOUS = "Various"
_NAMESAKE = re.compile(r"\s\(\d+\)")
_JOINS = re.compile(r"\s(?:&|and|vs\.?|feat\.?|featuring|ft\.?|with|x|\+|/|=)\s|,\s(?!the\b)", re.I)
_COMPILERS = {
    "various",
    "various artists",
    "multi interpretes",
    "varios artistas",
    "verschiedene interpreten",
}


@dataclass(frozen=True)
class Sought:
    artist: str
    title: str
    year: int | None = None

    @property
    def key(self) -> str:
        return album_key(self.artist, self.title)

    def best_of(self, releases: Iterable[Album]) -> Album | None:
        """Of releases that have this key: the likeliest artist's earliest, as reissues come later."""

        def doubt(release: Album) -> tuple[object, ...]:
            credit = release.artist or ""
            shared_credit = loose(_plain(credit)) != loose(self.artist)
            # "Unit (4)" is the fourth artist of that name, and less likely to be ours than the first.
            return (
                shared_credit,
                bool(_NAMESAKE.search(credit)),
                release.year or 9999,
                not release.country,
                release.tags(),
            )

        if is_various(self.artist) and (year := self.year):  # many compilations share a title
            releases = (release for release in releases if abs((release.year or year) - year) <= 1)
        return min(releases, key=doubt, default=None)


def is_various(artist: str | None) -> bool:
    return loose(artist) in _COMPILERS


def album_key(artist: str, title: str) -> str:
    """Editions such as "(Deluxe)" share a key; "(Live)" does not."""
    name, versions = split_title(title)
    return " :: ".join(
        [loose(VARIOUS if is_various(artist) else artist), " ".join([name, *sorted(versions)])]
    )


def credited_keys(credit: str, title: str) -> set[str]:
    """The album's key under the whole credit, and under each artist in it."""
    plain = _plain(credit)
    return {album_key(name, title) for name in (plain, *_JOINS.split(plain)) if name.strip()}


def _plain(credit: str) -> str:
    """Without a namesake's number, the star of a variant spelling, or the article of "Unit, The"."""
    return re.sub(r",\sthe\b(?! \w)", "", _NAMESAKE.sub("", credit).replace("*", ""), flags=re.I)
