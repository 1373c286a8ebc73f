"""What may be said of one playlist: its facts, each with how sure it is, and the artists who show them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import fmean

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.profiles.profile import SHARE_OF_MOST, Fact, Profile
from linernotes.features.profiles.vocabulary import plain, vocabulary
from linernotes.models.captioners.checking.claims import Claim, Support
from linernotes.models.captioners.checking.hints import Request
from linernotes.models.captioners.composing.wording import Needs

SOLO, LED = "one artist", "led by one artist"
MODERN = ("2010s", "2020s")
"""They say little, and one of them is enough for a wording that names both."""
_SHARE_OF_SOLO, _SHARE_OF_A_LEADER, _TRACKS_OF_A_LEADER = 0.85, 0.4, 5
# Measured values call any quiet instrumental sad, and even hard bop mellow.
_SPURIOUS = {
    "instrumental": ["wistful"],
    "classical": ["acoustic"],
    "jazz": ["acoustic", "mellow"],
    "soundscapes": ["acoustic"],
    "white noise": ["acoustic"],
}
_SHARE_OF_A_PART, _SHARE_OF_A_BILLED_PART = 0.1, 0.14
_LAST_OF_A_PAIR = "1980s"  # later artists' peak years straddle two decades, though a list may be of one year
_SURENESS_OF_A_REQUEST = 0.8
_LONGEST_NAME = 150


@dataclass(frozen=True)
class Artist:
    name: str
    sound: str
    traits: frozenset[str]


def is_solo(profile: Profile) -> bool:
    return bool(profile.artists) and profile.artists[0].share >= _SHARE_OF_SOLO


class Subject:
    def __init__(self, playlist: PlaylistInputs) -> None:
        profile, known = playlist.profile, vocabulary()
        self.profile, self.request = profile, Request.of(playlist)
        kinds = ("genres", "decades", "origins", "themes", "feel", "occasions")
        facts = [fact for kind in kinds for fact in getattr(profile, kind)]
        self._facts = {fact.name: fact for fact in facts if not self.request.bars(fact.name)}
        self.sure = {
            name: low for name, fact in self._facts.items() if (low := profile.least(fact)) >= SHARE_OF_MOST
        }
        """The facts that hold for the whole playlist, each with the share for which it surely does."""
        for name, spurious in _SPURIOUS.items():
            for each in spurious if name in self.sure else ():
                self.sure.pop(each, None)
        asked = [claim for claim in (*self.request.titled, *self.request.wanted) if self._is_credible(claim)]
        for name in (each for claim in asked for each in known.lineage(claim.name)):
            self.sure[name] = max(self.sure.get(name, 0), _SURENESS_OF_A_REQUEST)
        self.wanted = {claim.name for claim in asked if claim in self.request.wanted}
        self.titled = {claim.name for claim in asked} - self.wanted
        self.strands = [
            fact for fact in profile.strands if fact.name in self._facts and self._is_a_part(fact)
        ]
        whole = [name for name, sureness in self.sure.items() if name in known.genres and sureness >= 0.7]
        self.precision = max(
            map(known.precision, whole),
            default=fmean([known.precision(each.name) for each in self.strands[:2]] or [0]),
        )
        """How exact the name of its genre can be."""
        decades = (fact.name for fact in profile.decades if fact.name not in MODERN)
        details = {*known.origins.values(), *decades, "wistful", "calm"}
        self.telling = {name for name in details if self.sure.get(name, 0) >= 0.7}
        """The facts, beside its genre, that a caption should not leave out."""
        self.artists = self._artists({claim.name for claim in (*self.request.titled, *self.request.wanted)})
        self.about_one = self.sure.keys() & {SOLO, LED}
        self.themes = {each.name for each in profile.themes if each.basis == "titles"} & self.sure.keys()
        billed = (each for each in self.strands if each.share >= _SHARE_OF_A_BILLED_PART)
        self._billed = [(each, {*known.lineage(each.name)}) for each in billed]

    def _is_a_part(self, fact: Fact | None) -> bool:
        return bool(
            fact and fact.share >= _SHARE_OF_A_PART and fact.tracks >= min(2, self.profile.n_tracks // 4)
        )

    def _is_credible(self, claim: Claim) -> bool:
        """Whether to take the user's word: the tracks could well be so, or too little is known of them."""
        if claim.kind in ("artist", "song", "sound", "outside") or claim.support is Support.RULED_OUT:
            return False
        if claim.kind not in ("genre", "decade", "origin"):
            return True
        known = self.profile.known(f"{claim.kind}s")
        above = vocabulary().lineage(claim.name)[1:2] if claim.kind == "genre" else ()
        shares = [self.profile.share(f"{claim.kind}s", name) for name in (claim.name, *above)]
        return not self.profile.rests_on_enough(known) or shares[0] >= 0.35 or max(shares) >= 0.7

    def _artists(self, asked: set[str]) -> list[Artist]:
        profile = self.profile
        listed = zip_longest(profile.lead_artists, profile.lead_sounds, profile.lead_traits, fillvalue="")
        artists = [Artist(name, sound, frozenset(traits.split("; "))) for name, sound, traits in listed]
        artists = [each for each in artists if not self._is_unnamed(each.name)]
        if sum(each.name.count(", ") for each in artists) >= len(artists):  # whole credits, as in a paste
            artists = [Artist(each.name.split(", ")[0], each.sound, each.traits) for each in artists]
        if self.sure.keys() & {"nature sounds", "white noise"}:  # whose credits are not worth naming
            return []
        top = next(iter(profile.artists), Fact("", 0, 0, 0, "credits"))
        leads = is_solo(profile) or (top.share >= _SHARE_OF_A_LEADER and top.tracks >= _TRACKS_OF_A_LEADER)
        if leads and artists and not self.request.bars(top.name) and not self._is_unnamed(top.name):
            self.sure[SOLO if is_solo(profile) else LED], asked = max(top.share, 0.8), {top.name}
            if all(each.name != top.name for each in artists):
                artists.append(Artist(top.name, "", frozenset()))
        if leads and "classical" in self.sure:  # one phrase cannot cover a composer's operas and songs
            artists = [Artist(each.name, "", each.traits) for each in artists]
        barred = self.request.unwanted | {each.name for each in artists if len(each.name) > _LONGEST_NAME}
        return sorted(
            (each for each in artists if not barred & {each.name, *each.traits, *plain(each.sound).split()}),
            key=lambda each: each.name not in asked,
        )

    def _is_unnamed(self, name: str) -> bool:
        return plain(name).removeprefix("the ") in self.request.unnamed

    def sureness(self, needs: Needs) -> float:
        """For how much of the playlist all that a wording needs surely holds. 0 if it does not fit."""
        least = 1.0
        for names in needs.facts:
            if len(names) > 1 and names[0][:4].isdigit():
                parts = [self._facts[name] for name in names if self._is_a_part(self._facts.get(name))]
                least = min(least, self._between(parts)) if len(parts) == len(names) or names == MODERN else 0
            elif self.sure.keys().isdisjoint(names):
                return 0
            else:
                least = min(least, max(self.sure.get(name, 0) for name in names))
        if needs.mix:
            sides = [
                (each, side) for each, lineage in self._billed if (side := lineage.intersection(needs.mix))
            ]
            # Indie rock cannot stand for both sides of "indie and rock".
            if {name for _, side in sides if len(side) == 1 for name in side} != {*needs.mix}:
                return 0
            least = min(least, self._between(each for each, _ in sides))
        return least if least >= SHARE_OF_MOST else 0

    def _between(self, facts: Iterable[Fact]) -> float:
        return self.profile.bounds(self.profile.together(list(facts)))[0]

    def range_of(self, count: int) -> tuple[list[str], float]:
        """The largest strands, and the share that they surely cover. No names if there are too few."""
        strands = self.strands[:count]
        return ([fact.name for fact in strands], self._between(strands)) if len(strands) == count else ([], 0)

    def best_of(self, names: Iterable[str]) -> str | None:
        """The one of these facts that is most worth saying of the whole: asked for, sure and exact."""
        return max(
            (name for name in names if name in self.sure),
            key=lambda name: (
                (name in self.wanted | self.titled | self.telling)
                + self.sure[name] * vocabulary().precision(name)
            ),
            default=None,
        )

    def era(self) -> tuple[Sequence[str], float]:
        """The decade, or else two in a row, and the share that they surely cover."""
        if self.about_one and self.profile.decades and self.profile.decades[0].basis != "years":
            return [], 0
        asked = self.wanted | self.titled
        decade = self.best_of(
            name for name in self.sure if name[:4].isdigit() and (name != MODERN[-1] or name in asked)
        )
        if decade and self.sure[decade] >= 0.7:
            return [decade], self.sure[decade]
        decades = sorted(
            (fact for fact in self.profile.decades if fact.name in self._facts), key=lambda fact: fact.name
        )
        pairs = [
            ([one.name, other.name], self._between((one, other)))
            for one, other in pairwise(decades)
            if int(other.name[:4]) - int(one.name[:4]) == 10
            and min(one.share, other.share) >= 0.2
            and one.name <= _LAST_OF_A_PAIR
        ]
        return max((pair for pair in pairs if pair[1] >= 0.7), key=lambda pair: pair[1], default=([], 0))

    def showing(self, genre: str | None, others: Iterable[Sequence[str]]) -> Iterator[Artist]:
        """The artists of a genre, first those with the other facts too. One of another era is left out."""
        known, others = vocabulary(), list(others)
        if self.about_one and genre is None:
            yield from self.artists
            return
        is_shown = any(genre in each.traits for each in self.artists)
        fitting = [
            each
            for each in self.artists
            if genre is None
            or genre in each.traits
            or (not is_shown and each.traits & {"", *known.lineage(genre)})
            if not any(
                names[0][:4].isdigit()
                and each.traits.isdisjoint(names)
                and any(trait[:4].isdigit() for trait in each.traits)
                for names in others
            )
        ]
        yield from sorted(fitting, key=lambda each: sum(each.traits.isdisjoint(names) for names in others))
