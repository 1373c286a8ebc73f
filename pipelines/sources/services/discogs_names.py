"""Discogs' ways of writing names, and the key by which its albums meet ours."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from linernotes.pipelines.sources.records import Album
from linernotes.pipelines.sources.services.track_names import loose, parse_title

VARIOUS = "Various"
_NAMESAKE = re.compile(r"\s\(\d+\)")
_JOINS = re.compile(r"\s(?:&|and|vs\.?|feat\.?|featuring|ft\.?|with|x|\+|/|=)\s|,\s(?!the\b)", re.I)
_FORM = re.compile(
    r"(?i)\s+(?:[-–]\s+)?(?:E\.?P\.?|LP|OST)$|\s[-–]\sSingle$|:\s[^:]*\b(?:soundtrack|motion picture)$"
)
_COMPILERS = re.compile(
    "various(?: artists)?|varios artistas|(?:varios|multi) interpretes|artisti vari|verschiedene interpreten"
)


@dataclass(frozen=True)
class Sought:
    artist: str
    title: str
    year: int | None = None

    @property
    def key(self) -> str:
        return album_key(self.artist, self.title)

    def best_of(self, releases: Iterable[Album]) -> Album | None:
        """Picks the likeliest artist's earliest release, since reissues come later."""

        def doubt(release: Album) -> tuple[object, ...]:
            credit = release.artist or ""
            is_shared = loose(_plain(credit)) != loose(self.artist)
            # "Unit (4)" is the fourth artist of that name, and less likely to be ours than the first.
            is_namesake = bool(_NAMESAKE.search(credit))
            return is_shared, is_namesake, release.year or 9999, not release.country, release.tags()

        return min(self._of_the_year(list(releases)), key=doubt, default=None)

    def _of_the_year(self, releases: list[Album]) -> list[Album]:
        """Narrows namesake albums, such as Weezer's, by the year. Our year may be a reissue's."""
        if not (year := self.year):
            return releases
        gaps = {each: abs(each.year - year) for each in releases if each.year}
        if nearest := [each for each, gap in gaps.items() if gap == min(1, *gaps.values())]:
            masters = {each.master for each in nearest} - {None}
            return [each for each in releases if each in nearest or each.master in masters]
        if is_various(self.artist):  # many compilations share a title
            return [each for each in releases if not each.year]
        earlier = [each for each in releases if (each.year or 0) < year] or releases
        return earlier if len({each.master for each in earlier} - {None}) <= 1 else []


def is_various(artist: str | None) -> bool:
    return bool(_COMPILERS.fullmatch(loose(artist)))


def album_name(title: str) -> str:
    """An album's name for matching, without "(Deluxe)" or "EP". "(Live)" and "Vol. 2" stay."""
    parsed = parse_title(_FORM.sub("", title))
    return " ".join(
        [parsed.name, *sorted(parsed.performances | parsed.details | parsed.versions | parsed.subtitles)]
    )


def album_key(artist: str, title: str) -> str:
    return f"{loose(VARIOUS if is_various(artist) else artist)} :: {album_name(title)}"


def credited_keys(credit: str, title: str) -> set[str]:
    """The album's keys: under the whole credit and each artist in it, and by each side of "A / B"."""
    plain, titles = _plain(credit), {title, *re.split(r"\s[/=]\s", title)[:4]}
    return {
        album_key(name, each) for name in (plain, *_JOINS.split(plain)) if name.strip() for each in titles
    }


def _plain(credit: str) -> str:
    """A credit without a namesake's number, a variant's star, or the article of "Unit, The"."""
    return re.sub(r",\sthe\b(?! \w)", "", _NAMESAKE.sub("", credit).replace("*", ""), flags=re.I)
