"""Writes through a language model on an OpenAI-compatible server, with one call for each playlist."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.models.captioners.composing.house_style import House
from linernotes.models.captioners.composing.model import Composer
from linernotes.models.captioners.interface import Drafts
from linernotes.models.captioners.language_model.answer import captions_in
from linernotes.models.captioners.language_model.brief import Message, brief
from linernotes.models.captioners.taken import Taken
from linernotes.runtime.progress import progress
from linernotes.runtime.threads import map_in_threads
from linernotes.settings.captions import ENGLISH

_EXAMPLES = 4
_FEWEST_ASKED = 2  # so that one that is refused, or whose title is taken, costs no second call


class Chat(Protocol):
    concurrent_calls: int

    def __call__(self, messages: list[Message], is_usable: Callable[[str], bool]) -> str:
        """Answers a conversation, or raises `LinernotesError`. Only a usable answer is cached."""


class LanguageModel(Composer):
    """It learns what the composer does, and shows the server the house's captions."""

    reads_any_hint = writes_any_language = True

    def __init__(self, composer: Composer, chat: Chat, approved: Mapping[str, House] | None = None) -> None:
        super().__init__(composer.recipe, composer.house)
        self.stand_in, self._chat, self._approved = composer, chat, approved or {}

    def drafts(self, playlists: Sequence[PlaylistInputs], count: int, taken: Taken) -> Iterator[Drafts]:
        def ask(playlist: PlaylistInputs) -> Drafts:
            own = playlist.language != ENGLISH and self._approved.get(playlist.language)
            houses = [own] if own else [self._approved.get(ENGLISH, House()), self.house]
            near = (house.nearest(playlist.profile, _EXAMPLES, playlist.style) for house in houses)
            examples = list(dict.fromkeys(each for found in near for each in found))[:_EXAMPLES]
            try:
                answer = self._chat(
                    brief(playlist, examples, max(count, _FEWEST_ASKED)),
                    lambda text: any(captions_in(text, playlist.title)),
                )
            except LinernotesError as error:
                return playlist, [], str(error)
            captions = list(captions_in(answer, playlist.title))
            return playlist, captions, "" if captions else "The language model's answer held no caption"

        with progress("Captioning", len(playlists), "playlists", leave=False) as bar:
            for answer in map_in_threads(ask, playlists, self._chat.concurrent_calls):
                yield answer
                bar.update()
