"""The baseline that any model must beat: "This Is X", or else "The best {top tag} songs"."""

from collections.abc import Iterator, Sequence

import regex

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.interface import CaptionModel, Drafts
from linernotes.models.captioners.taken import Taken

_SHARE_OF_ONE_ARTIST = 0.5
_YEAR_OR_DECADE = regex.compile(r"\d{4}s?")


def rule_caption(playlist: PlaylistInputs) -> Caption:
    if playlist.artists is not None and playlist.artists[0, 0] >= _SHARE_OF_ONE_ARTIST:
        return Caption(
            f"This Is {playlist.ranked_artists[0]}", f"The best {playlist.ranked_artists[0]} songs"
        )
    tag = next((tag for tag in playlist.tag_counts if not _YEAR_OR_DECADE.fullmatch(tag)), None)
    return Caption(tag.title(), f"The best {tag} songs") if tag else Caption("Mix", "The best songs")


class Rule(CaptionModel):
    def drafts(self, playlists: Sequence[PlaylistInputs], count: int, taken: Taken) -> Iterator[Drafts]:
        return ((playlist, [rule_caption(playlist)], "") for playlist in playlists)
