"""Finds what a caption claims, and holds each claim against the playlist's profile."""

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cache

import regex

from linernotes.features.profiles.artist_notes import note_on, plain_sound
from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.vocabulary import DECADE_WORDS, decades_in, pattern, plain, vocabulary
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.claims import Claim, Support
from linernotes.models.captioners.checking.judging import fact_for, judge, n_tracks
from linernotes.models.captioners.checking.mentions import Mention, Text

ASKED = "as the title or hint says"
_ADDITION = regex.compile(r" - | [(\[]")
_YEAR = pattern(r"(?:19|20)\d\d")
_DECADE = pattern("|".join([r"(?:19|20)?\d0s", *DECADE_WORDS]))

Found = Iterator[tuple[Claim, Mention]]


class FactCheck:
    def __init__(self, known_artists: Container[str] = (), is_english: bool = True) -> None:
        """`known_artists` are the home's, in plain words. They tell an artist from another name.

        In any language but English, only names are checked.
        """
        self._known_artists, self._is_english = known_artists, is_english

    def passes(self, caption: Caption, profile: Profile, asked: str = "") -> bool:
        """Whether all that the caption claims is supported."""
        return all(claim.support is Support.SUPPORTED for claim in self.claims(caption, profile, asked))

    def claims(self, caption: Caption, profile: Profile, asked: str = "") -> list[Claim]:
        """The caption's claims, each with what the profile says to it.

        `asked` is the user's own title and hint. What they say counts, unless the tracks rule it out.
        """
        claims = [
            claim
            for part in ("title", "description")
            for claim in self.in_text(getattr(caption, part), profile, part)
            if not claim.is_denied
        ]
        if any(claim.kind == "artist" and claim.support is Support.SUPPORTED for claim in claims):
            claims = [_beside_artists(claim, profile) for claim in claims]
        if asked and any(claim.support is Support.UNVERIFIED for claim in claims):
            given = {each.name for each in self.in_text(asked, profile, "title") if not each.is_denied}
            for at, claim in enumerate(claims):
                is_given = claim.name in given or (
                    claim.kind == "outside" and f" {plain(claim.name)} " in f" {plain(asked)} "
                )
                if claim.support is Support.UNVERIFIED and is_given:
                    claims[at] = replace(claim, support=Support.SUPPORTED, reason=ASKED)
        return claims

    def in_text(self, written: str, profile: Profile, part: str) -> list[Claim]:
        """The claims of a title or a description, also those that it denies.

        Each kind takes its words out of the text, so that the artist Kid Rock is no claim of rock.
        """
        if not written:
            return []
        text = Text(written, is_title=part == "title", is_english=self._is_english)
        artists = {plain(fact.name): fact for fact in profile.artists}
        own_words = set(" ".join(artists).split())
        found = [*self._names(text, profile, artists, own_words)]
        if not self._is_english:
            return [replace(claim, part=part, start=at.start, end=at.end) for claim, at in found]
        found += _descriptions(text, profile)
        unknown = text.take(_YEAR) + text.take(vocabulary().outside_facts) + text.take_proper_nouns(own_words)
        found += [(Claim("outside", each.written), each) for each in unknown]
        return [
            replace(claim, part=part, start=at.start, end=at.end, is_denied=text.stands(at, "denied"))
            for claim, at in found
        ]

    def _names(self, text: Text, profile: Profile, artists: dict[str, Fact], own_words: set[str]) -> Found:
        artists = {
            name.removeprefix("the "): fact for name, fact in artists.items() if name.count(" ") > 1
        } | artists
        # Most texts can name no song, and reading the titles would be most of their check.
        titles = cache(lambda: {plain(each) for t in profile.track_titles for each in (t, bare_title(t))})
        for mention in text.take_quoted():
            if any(title.startswith(plain(mention.written)) for title in titles()):
                yield Claim("song", mention.written, Support.SUPPORTED, "among the tracks"), mention
            elif titles() and mention.written[0].isupper() and text.stands(mention, "song"):
                reason = "no track has this title"
                yield Claim("song", mention.written, Support.RULED_OUT, reason, 0.9), mention
            elif fact := artists.get(mention.words):
                yield Claim("artist", fact.name, Support.SUPPORTED, f"on {n_tracks(fact.tracks)}"), mention
            else:
                yield Claim("outside", mention.written), mention
        # A sound goes first, since another artist's name may be one of its words.
        yield from _sounds(text, profile)
        for mention in text.take_names(artists):
            fact = artists[mention.words]
            share = fact.share if profile.holds(fact) else None
            yield Claim("artist", fact.name, Support.SUPPORTED, f"on {n_tracks(fact.tracks)}", share), mention
        for mention in text.take_titles(titles()) if text.may_name_a_title() else ():
            yield Claim("song", mention.written, Support.SUPPORTED, "among the tracks"), mention
        for mention in text.take_other_artists(self._known_artists, own_words):
            in_titles = {word for title in titles() for word in title.split()}  # such as a remixer
            is_in_a_title = set(mention.words.split()) <= in_titles and any(
                mention.words in each for each in titles()
            )
            is_absent = profile.artists and not (is_in_a_title or text.stands(mention, "compared"))
            support = Support.RULED_OUT if is_absent else Support.UNVERIFIED
            sureness = (1 if note_on(mention.written) else 0.95) if is_absent else None
            yield Claim("artist", mention.written, support, "no track credits this artist", sureness), mention


def _sounds(text: Text, profile: Profile) -> Found:
    """The notes' phrases for the lead artists. Together they speak for those artists' strands."""
    whose = {
        plain(each): at
        for at, sound in enumerate(profile.lead_sounds)
        for each in (sound, *(plain_sound(sound) or ())[:1])
        if " " in each and not vocabulary().is_term(plain(each))
    }
    mentions = text.take_phrases(whose)
    traits = {trait for each in mentions for trait in profile.lead_traits[whose[each.words]].split("; ")}
    sureness = profile.least(profile.together([each for each in profile.strands if each.name in traits]))
    for each in mentions:
        reason = f"the note on {profile.lead_artists[whose[each.words]]}"
        yield Claim("sound", each.written, Support.SUPPORTED, reason, sureness), each


def _beside_artists(claim: Claim, profile: Profile) -> Claim:
    """A genre that a few tracks have may be said of the artists who are named, and so is not ruled out."""
    is_refused = claim.kind == "genre" and claim.support is Support.RULED_OUT
    fact = fact_for(profile, "genre", claim.name) if is_refused else None
    return replace(claim, support=Support.UNVERIFIED, sureness=None) if fact and fact.share >= 0.05 else claim


def bare_title(title: str) -> str:
    """A song's title without additions such as "- Remastered" or "(feat. X)"."""
    return _ADDITION.split(title)[0].strip()


def _descriptions(text: Text, profile: Profile) -> Found:
    known = vocabulary()
    unlisted = {
        plain(fact.name): fact.name
        for fact in profile.genres
        if fact.name not in known.genres and fact.share > 0.3
    }
    genres = [(unlisted[each.words], each) for each in text.take_phrases(unlisted)]
    text.take(known.idioms)
    said = {
        "genre": genres + [(known.spellings[each.words], each) for each in text.take(known.said_genres)],
        "decade": [(decades_in(each.words)[0], each) for each in text.take(_DECADE)],
        "origin": [(known.origins[each.words], each) for each in text.take(known.said_origins)],
    }
    for kind, qualities in (("theme", known.themes), ("feel", known.feels), ("occasion", known.occasions)):
        patterns = {name: pattern(each.said) for name, each in qualities.items() if each.said}
        said[kind] = [(name, at) for name, terms in patterns.items() for at in text.take(terms)]
    for kind, mentions in said.items():
        if not mentions:
            continue
        affirmed = [(name, at) for name, at in mentions if not text.stands(at, "denied")]
        whole = [name for name, at in affirmed if not text.stands(at, "hedged")]
        claims = judge(profile, kind, [name for name, _ in mentions], False)
        if whole:  # a part that is named beside it leaves it only the rest
            beside = judge(profile, kind, whole + [name for name, _ in affirmed], True)
            claims |= {name: beside[name] for name in whole}
        yield from ((claims[name], mention) for name, mention in mentions)
