"""The training playlists as precedents: which are like a playlist, and what their editors wrote."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from pydantic import BaseModel
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.text.captions import Caption, caption_words
from linernotes.features.text.masking import PLACEHOLDER
from linernotes.models.scoring.ngrams import Rarity

_NEIGHBOURS = 20
_TEMPERATURE = 0.2
_PRIOR_STRENGTH = 2.0  # in playlists, for a tag word that few precedents have


class Profile(BaseModel):
    """What is kept of a playlist."""

    tags: dict[str, int]
    artists: list[str]
    top_share: float
    audio: list[float]
    """The mean vector. Empty if there is none."""

    @classmethod
    def of(cls, playlist: PlaylistInputs) -> "Profile":
        return cls(
            tags=playlist.tag_counts,
            artists=playlist.ranked_artists,
            top_share=0 if playlist.artists is None else float(playlist.artists[0, 0]),
            audio=[] if playlist.audio is None else playlist.audio.mean(axis=0).tolist(),
        )

    @cached_property
    def tag_strengths(self) -> dict[str, float]:
        """Each word of the tags, from 0 to 1 by the tracks that carry it."""
        counts: Counter[str] = Counter()
        for tag, count in self.tags.items():
            counts |= Counter(dict.fromkeys(caption_words(tag), count))
        most = max(counts.values(), default=1)
        return {word: (count / most) ** 2 for word, count in counts.items()}


class Precedent(BaseModel):
    key: str
    profile: Profile
    caption: Caption
    author: str | None = None


@dataclass(frozen=True)
class Brief:
    """What similar training playlists suggest for one playlist's caption."""

    playlist: Profile
    about_artist: bool
    """Whether its top artist has the share from which these editors put the artist in the title."""
    similar: list[tuple[Caption, float]]
    """The captions of the nearest playlists, with weights that sum to 1."""
    tags: list[str]
    """Its own, the most telling first."""
    words: dict[str, float]
    """Roughly, how likely each word is in its editor's caption."""
    style: str | None = None
    """The author whose captions alone were consulted."""


class Precedents:
    def __init__(self, precedents: Sequence[Precedent]) -> None:
        self.all = list(precedents)
        self._words = [sorted(set(each.caption.words())) for each in precedents]
        self.rarity = Rarity([each.caption.words() for each in precedents])
        self._uses = Counter(tuple(each.caption.words()) for each in precedents)
        profiles = [each.profile for each in precedents]
        self._frequencies = Counter(name for each in profiles for name in (*each.tags, *each.artists))
        self._columns = DictVectorizer()
        self._names = self._columns.fit_transform(map(self._name_weights, profiles))
        self._authors = np.array([each.author for each in precedents], object)
        self._top_shares = np.array([each.top_share for each in profiles])
        self._artist_share = _share_that_names_the_artist(precedents)
        self._with_audio = np.array([bool(each.audio) for each in profiles])
        if self._with_audio.any():
            vectors = np.array([each.audio for each in profiles if each.audio])
            self._centre = vectors.mean(axis=0)
            self._audio = normalize(vectors - self._centre)
        self._offered: dict[str, float] = defaultdict(float)
        self._taken: dict[str, float] = defaultdict(float)
        for profile, words in zip(profiles, self._words, strict=True):
            for word, strength in profile.tag_strengths.items():
                self._offered[word] += strength
                self._taken[word] += strength * (word in words)
        self._usually_taken = sum(self._taken.values()) / (sum(self._offered.values()) or 1)

    def is_taken(self, caption: Caption) -> bool:
        """Whether exactly one training playlist has this caption, and it has no placeholder."""
        return self._uses[tuple(caption.words())] == 1 and not PLACEHOLDER.search(str(caption))

    def brief(self, profile: Profile, style: str | None = None) -> Brief:
        similarities = self._similarities(profile)
        ranked = np.argsort(-similarities, kind="stable")
        if style is not None:
            ranked = ranked[self._authors[ranked] == style]
        nearest = ranked[:_NEIGHBOURS]
        weights = np.exp(similarities[nearest] / _TEMPERATURE)
        neighbours = list(zip(nearest, (weights / weights.sum()).tolist(), strict=False))

        words: dict[str, float] = defaultdict(float)
        for index, weight in neighbours:
            for word in self._words[index]:
                words[word] += weight / 2
        for word, strength in profile.tag_strengths.items():
            offered, taken = self._offered.get(word, 0), self._taken.get(word, 0)
            words[word] += (
                strength * (taken + _PRIOR_STRENGTH * self._usually_taken) / (offered + _PRIOR_STRENGTH)
            )
        tags = sorted(profile.tags, key=lambda tag: -profile.tags[tag] * self._idf(tag))
        return Brief(
            profile,
            profile.top_share > self._artist_share,
            [(self.all[index].caption, weight) for index, weight in neighbours],
            tags,
            dict(words),
            style,
        )

    def _similarities(self, profile: Profile) -> np.ndarray:
        """The similarity to each training playlist: the cosine of tags and artists, averaged with audio's."""
        weights = self._name_weights(profile)
        total = (self._names @ self._columns.transform(weights).T).toarray()[:, 0]
        if profile.audio and self._with_audio.any():
            sounds = self._audio @ normalize([profile.audio - self._centre])[0]
            total[self._with_audio] = (total[self._with_audio] + sounds) / (2 if len(weights) > 1 else 1)
        # One artist's playlist is captioned like another's, whatever their genres.
        return total - np.abs(self._top_shares - profile.top_share)

    def _name_weights(self, profile: Profile) -> dict[str, float]:
        tags = {tag: math.sqrt(count) * self._idf(tag) for tag, count in profile.tags.items()}
        artists = {artist: self._idf(artist) for artist in profile.artists}
        weights = {"": 0.0}  # a matrix needs a column
        for kind, given in (("tag", tags), ("artist", artists)):
            scale = math.sqrt(0.5) / (math.hypot(*given.values()) or 1)
            weights |= {f"{kind} {name}": weight * scale for name, weight in given.items()}
        return weights

    def _idf(self, name: str) -> float:
        return math.log(1 + len(self.all) / (1 + self._frequencies[name]))


def _share_that_names_the_artist(precedents: Sequence[Precedent]) -> float:
    """The top artist's share above which titles tend to name that artist, or 1 if there is none."""
    gains: Counter[float] = Counter({0.0: 0})
    for each in precedents:
        gains[each.profile.top_share] += 1 if PLACEHOLDER.search(each.caption.title) else -1
    best, cut, gained = 0, 1.0, 0
    for upper, lower in pairwise(sorted(gains, reverse=True)):
        if (gained := gained + gains[upper]) > best:
            best, cut = gained, (upper + lower) / 2
    return cut
