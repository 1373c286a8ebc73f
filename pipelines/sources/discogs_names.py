"""Discogs' ways of writing names, and the key by which its albums meet ours."""

import re

from pipelines.sources.matching import loose, split_title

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


def is_various(artist: str | None) -> bool:
    return loose(artist) in _COMPILERS


def is_namesake(credit: str) -> bool:
    """ "Unit (4)" is the fourth artist of that name, and less likely to be ours than the first."""
    return bool(_NAMESAKE.search(credit))


def album_key(artist: str, title: str) -> str:
    """Editions such as "(Deluxe)" share a key; "(Live)" does not."""
    name, versions = split_title(title)
    return " :: ".join(
        [loose(VARIOUS if is_various(artist) else artist), " ".join([name, *sorted(versions)])]
    )


def credited_keys(credit: str, title: str) -> set[str]:
    """The album's key under the whole credit, and under each artist in it."""
    plain = _NAMESAKE.sub("", credit).replace("*", "")  # a star marks a variant spelling
    names = (re.sub(r",\sthe\b", "", name, flags=re.I) for name in (plain, *_JOINS.split(plain)))
    return {album_key(name, title) for name in names if name.strip()}
