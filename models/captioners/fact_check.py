"""Finds what a caption claims, and holds each claim against the playlist's profile."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import Enum

import regex

from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.vocabulary import Quality, decades_in, pattern, plain, vocabulary
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.mentions import Mention, Text

_SHARE_THAT_SUPPORTS = 0.3
_SHARE_THAT_IS_TOO_SMALL = {"genre": 0.13, "decade": 0.12, "origin": 0.05}
_SHARE_OF_AN_OPPOSITE_FEEL = 0.6
_SHARE_OF_NEARLY_ALL = 0.9
_FEWEST_TO_CONTRADICT = 5
_TIMES_LARGER_THAT_OUTWEIGHS = 3
_YEAR = regex.compile(r"\b(?:19|20)\d\d\b")
_DECADE = regex.compile(r"\b(?:(?:19|20)?\d0s|fifties|sixties|seventies|eighties|nineties|noughties)\b")
_BASES = {
    "tags": "by their tags",
    "audio": "by their sound",
    "titles": "by their titles",
    "years": "by their years",
    "values": "by their measured values",
}
_SUNG_GENRES = {"pop", "rock", "indie", "hip-hop", "R&B", "soul", "country", "reggae", "Latin music"}
_ROCK_BY_ANOTHER_NAME = {"metal", "punk"}


class Verdict(Enum):
    SUPPORTED = "supported"
    UNKNOWN = "unknown"
    """The profile neither bears it out nor rules it out."""
    CONTRADICTED = "contradicted"


@dataclass(frozen=True)
class Claim:
    kind: str
    """artist, genre, decade, origin, theme, feel, occasion, or `outside` for what no track list can show."""
    name: str
    verdict: Verdict
    reason: str
    fact: Fact | None = None
    part: str = ""
    start: int = 0
    end: int = 0


class FactCheck:
    def __init__(self, known_artists: Collection[str] = ()) -> None:
        """`known_artists` are the home's, in plain words. They tell an absent artist from another name."""
        self._known_artists = known_artists

    def passes(self, caption: Caption, profile: Profile, asked: str = "") -> bool:
        return all(claim.verdict is Verdict.SUPPORTED for claim in self.claims(caption, profile, asked))

    def claims(self, caption: Caption, profile: Profile, asked: str = "") -> list[Claim]:
        """Finds the caption's claims, and judges each against the profile.

        `asked` is the user's own title and hint. What they say counts, unless the tracks rule it out.
        """
        claims = []
        given = (
            {(claim.kind, claim.name) for claim in self.claims(Caption("", asked), profile)}
            if asked
            else set()
        )
        for part in ("title", "description"):
            if text := getattr(caption, part):
                for claim, mention in self._claims_in(Text(text, is_title=part == "title"), profile):
                    if claim.verdict is Verdict.UNKNOWN and (
                        (claim.kind, claim.name) in given or f" {mention.words} " in f" {plain(asked)} "
                    ):
                        claim = Claim(claim.kind, claim.name, Verdict.SUPPORTED, "as the title or hint says")
                    claims.append(replace(claim, part=part, start=mention.start, end=mention.end))
        return claims

    def _claims_in(self, text: Text, profile: Profile) -> Iterator[tuple[Claim, Mention]]:
        """Yields each claim with its place in the text.

        Each kind takes its words out of the text, so that the artist Kid Rock is no claim of rock.
        """
        known, artists = vocabulary(), {plain(fact.name): fact for fact in profile.artists}
        text.take_quoted(map(plain, profile.sample_titles))
        for mention in text.take_names(artists):
            fact = artists[mention.words]
            yield Claim("artist", fact.name, Verdict.SUPPORTED, f"on {_tracks(fact.tracks)}", fact), mention
        own_words = {word for name in artists for word in name.split()}
        for mention in text.take_other_artists(self._known_artists, own_words):
            verdict = Verdict.CONTRADICTED if profile.artists else Verdict.UNKNOWN
            yield Claim("artist", mention.written, verdict, "no track credits this artist"), mention
        unlisted = {
            plain(fact.name): fact.name
            for fact in profile.genres
            if fact.name not in known.genres and fact.share >= _SHARE_THAT_SUPPORTS
        }
        for mention in text.take_names(unlisted, in_any_case=True):
            yield _genre_claim(profile, unlisted[mention.words]), mention
        text.take(known.idioms)
        for mention in text.take(known.said_genres):
            yield _genre_claim(profile, known.spellings[mention.words]), mention
        for mention in text.take(_DECADE):
            yield _share_claim(profile, "decade", decades_in(mention.words)[0], "decades"), mention
        for mention in [*text.take(_YEAR), *text.take(known.outside_facts)]:
            yield Claim("outside", mention.written, Verdict.UNKNOWN, "the tracks cannot show this"), mention
        for mention in text.take(known.said_origins):
            yield _share_claim(profile, "origin", known.origins[mention.words], "origins"), mention
        for theme in known.themes.values():
            for mention in text.take(pattern(theme.said)):
                yield _theme_claim(profile, theme.name), mention
        for kind, qualities in (("feel", known.feels), ("occasion", known.occasions)):
            for quality in qualities.values():
                for mention in text.take(pattern(quality.said)):
                    yield _mood_claim(profile, kind, quality), mention
        for mention in text.take_proper_nouns(own_words):
            yield (
                Claim("outside", mention.written, Verdict.UNKNOWN, "the tracks do not have this name"),
                mention,
            )


def genre_support(profile: Profile, name: str) -> Fact | None:
    """The genre's own fact, or a larger one of a genre that is a form of it, as K-pop is of pop."""
    words = f" {plain(name)} "
    kin = [
        fact
        for fact in profile.genres
        if fact.name == name
        or words in f" {plain(fact.name)} "
        or (name == "rock" and fact.name in _ROCK_BY_ANOTHER_NAME)
    ]
    return max(kin, key=lambda fact: (fact.share, fact.name == name), default=None)


def is_against(profile: Profile, quality: Quality) -> bool:
    """Whether most tracks have a feel that rules this feel or occasion out, as measured or by their genre."""
    feel = profile.fact("feel", quality.name)
    if feel and feel.basis == "values":
        return feel.share < _SHARE_THAT_SUPPORTS
    opposite = {*quality.against, *(["calm"] if "mellow" in quality.against else [])}
    by_genre = {
        vocabulary().genre(fact.name).feel
        for fact in profile.genres
        if fact.share >= _SHARE_OF_AN_OPPOSITE_FEEL
    }
    measured = any(fact.basis == "values" for fact in profile.feel)
    felt = {fact.name for fact in profile.feel if fact.share >= _SHARE_OF_AN_OPPOSITE_FEEL}
    return bool(opposite & (felt if measured else felt | by_genre))


def _genre_claim(profile: Profile, name: str) -> Claim:
    claim = _share_claim(profile, "genre", name, "genres", genre_support(profile, name))
    if claim.verdict is Verdict.UNKNOWN and _is_too_quiet_for(profile, name):
        return Claim("genre", name, Verdict.CONTRADICTED, "nearly all tracks are calm instrumentals")
    # Tags are often coarser than an editor: those of a deep house playlist may say only "house".
    parents = vocabulary().genre(name).parents
    if (
        claim.verdict is Verdict.CONTRADICTED
        and parents
        and all(profile.share("genres", each) >= 0.5 for each in parents)
    ):
        return Claim("genre", name, Verdict.UNKNOWN, f"the tracks are known only as {parents[0]}")
    return claim


def _is_too_quiet_for(profile: Profile, name: str) -> bool:
    is_quiet = min(profile.share("feel", feel) for feel in ("calm", "instrumental")) >= _SHARE_OF_NEARLY_ALL
    genre = vocabulary().genre(name)
    is_loud = genre.feel == "energetic" or (name in _SUNG_GENRES and not profile.share("genres", name))
    return is_quiet and is_loud


def _share_claim(profile: Profile, kind: str, name: str, facts: str, fact: Fact | None = None) -> Claim:
    fact, known = fact or profile.fact(facts, name), profile.known(facts)
    if not known:
        return Claim(kind, name, Verdict.UNKNOWN, f"no track's {kind} is known")
    share, first = fact.share if fact else 0, getattr(profile, facts)[0]
    reason = _count(fact) if fact else f"none of {_tracks(known)} {_BASES[first.basis]}"
    if share >= _SHARE_THAT_SUPPORTS and profile.rests_on_enough(known):
        return Claim(kind, name, Verdict.SUPPORTED, reason, fact)
    is_sure = (
        known >= min(_FEWEST_TO_CONTRADICT, profile.n_tracks)
        and first.basis != "audio"
        and first.share >= _SHARE_THAT_SUPPORTS
    )
    is_outweighed = kind == "genre" and share * _TIMES_LARGER_THAT_OUTWEIGHS < first.share
    is_too_small = share < _SHARE_THAT_IS_TOO_SMALL[kind] or (is_outweighed and share < _SHARE_THAT_SUPPORTS)
    if is_too_small and is_sure and (kind == "genre" or profile.rests_on_enough(known)):
        return Claim(kind, name, Verdict.CONTRADICTED, f"{reason}; the largest is {first.name}", fact)
    return Claim(kind, name, Verdict.UNKNOWN, reason, fact)


def _theme_claim(profile: Profile, name: str) -> Claim:
    fact = profile.fact("themes", name)
    if fact and fact.share >= _SHARE_THAT_SUPPORTS:
        return Claim("theme", name, Verdict.SUPPORTED, _count(fact), fact)
    return Claim("theme", name, Verdict.UNKNOWN, "few titles or tags show it")


def _mood_claim(profile: Profile, kind: str, quality: Quality) -> Claim:
    """Judges a mood or an occasion.

    One that is a matter of taste passes unless the tracks speak against it.
    """
    fact = profile.fact("feel" if kind == "feel" else "occasions", quality.name)
    if is_against(profile, quality):
        return Claim(kind, quality.name, Verdict.CONTRADICTED, "most tracks have another feel", fact)
    if fact and fact.share >= _SHARE_THAT_SUPPORTS:
        return Claim(kind, quality.name, Verdict.SUPPORTED, _count(fact), fact)
    is_taste = kind == "occasion" or bool(quality.against)
    return Claim(
        kind,
        quality.name,
        Verdict.SUPPORTED if is_taste else Verdict.UNKNOWN,
        "nothing speaks against it" if is_taste else "nothing shows it",
    )


def _count(fact: Fact) -> str:
    return f"{fact.tracks} of {_tracks(fact.known)} {_BASES[fact.basis]}"


def _tracks(count: int) -> str:
    return f"{count} track{'s' * (count != 1)}"
