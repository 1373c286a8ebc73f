"""What a caption claims about the music, its genres and its decade, held against the playlist's tags."""

from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from linernotes.features.text.captions import Caption
from linernotes.models.captioners.format_1_drafting.precedents import Brief, Precedent, Profile

_DECADE = regex.compile(r"\b(19|20)?(\d0)['’]?s\b")
_YEAR = regex.compile(r"\b(?:19|20)\d\d\b")
_STRONG = 0.04  # a fifth of the tracks that carry the commonest word
_SHARE_THAT_MAKES_A_GENRE = 0.6
_SUBSTITUTES = 2


class Claims:
    def __init__(self, precedents: Sequence[Precedent]) -> None:
        used = Counter(word for each in precedents for word in set(each.caption.words()))
        backed = Counter(
            word for each in precedents for word in _strong(each.profile) & set(each.caption.words())
        )
        # A genre is a word that editors write when the tags have it, and seldom otherwise.
        self.genres = {
            word
            for word, count in backed.items()
            if count > 1 and count >= _SHARE_THAT_MAKES_A_GENRE * used[word] and not _DECADE.match(word)
        }

    def hold(self, caption: Caption, playlist: Profile) -> bool:
        text = str(caption)
        return (
            not _YEAR.search(text)
            and set(map(_decade, _DECADE.finditer(text))) <= {_decade_of(playlist)}
            and not (playlist.tags and self._false_genres(caption, playlist))
        )

    def adapted(self, caption: Caption, brief: Brief) -> Iterator[Caption]:
        """Gives another playlist's caption this one's decade, and replaces a genre that it lacks."""
        playlist = brief.playlist
        if decade := _decade_of(playlist):
            short = decade[2:] if "1930" <= decade <= "2020" else decade
            caption = _each_part(caption, _DECADE, lambda found: f"{decade if found[1] else short}s")
        yield caption
        false = self._false_genres(caption, playlist)
        # In the title, a genre is the subject, for which another can stand.
        if len(false) == 1 and false <= set(caption.words("title")):
            mention = regex.compile(rf"(?<![\w-]){regex.escape(false.pop())}(?![\w-])", regex.I)
            genres = sorted(
                self.genres & _strong(playlist) & set(playlist.tags),
                key=lambda word: (-brief.words[word], word),
            )
            for genre in genres[:_SUBSTITUTES]:
                yield _each_part(caption, mention, genre)

    def _false_genres(self, caption: Caption, playlist: Profile) -> set[str]:
        return self.genres.intersection(caption.words()) - _strong(playlist)


def _each_part(caption: Caption, pattern: regex.Pattern[str], replacement: object) -> Caption:
    return caption.map(lambda part: pattern.sub(replacement, part))


def _strong(playlist: Profile) -> set[str]:
    return {word for word, strength in playlist.tag_strengths.items() if strength >= _STRONG}


def _decade_of(playlist: Profile) -> str | None:
    """The first year of the playlist's decade tag, if that is at least half as common as its top tag."""
    commonest = max(playlist.tags.values(), default=0)
    for tag, count in playlist.tags.items():
        if found := _DECADE.fullmatch(tag):
            return _decade(found) if 2 * count >= commonest else None
    return None


def _decade(found: regex.Match[str]) -> str:
    return (found[1] or ("20" if found[2] < "30" else "19")) + found[2]
