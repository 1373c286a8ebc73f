"""The titles and descriptions that are in use, so that new ones differ."""

from collections import Counter

from linernotes.features.text.captions import caption_words
from linernotes.models.captioners.composing.wording import frame_of

_SHARE_OF_ONE_FRAME = 0.02


class Taken:
    """It ignores case and punctuation."""

    def __init__(self) -> None:
        self._titles: Counter[str] = Counter()
        self._descriptions: set[str] = set()
        self._frames: Counter[str | None] = Counter()

    def add(self, title: str | None, description: str | None = None) -> None:
        self._titles.update([_key(title)] if title else [])
        if description:
            self._descriptions.add(_key(description))
            self._frames[frame_of(description)] += 1

    def uses_of(self, title: str) -> int:
        return self._titles[_key(title)]

    def has_description(self, description: str) -> bool:
        return _key(description) in self._descriptions

    def is_worn(self, frame: str) -> bool:
        """Whether too many descriptions have this frame."""
        return self._frames[frame] >= max(1, _SHARE_OF_ONE_FRAME * len(self._descriptions))


def _key(text: str) -> str:
    return " ".join(caption_words(text)) or text
