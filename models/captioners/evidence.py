"""How far a caption can be trusted, as a number and in words."""

from collections.abc import Sequence
from statistics import fmean

from linernotes.features.profiles.profile import Fact, Profile
from linernotes.models.captioners.fact_check import Claim, Verdict

_WITH_NOTHING_KNOWN = 0.05
_WITH_ARTISTS_ALONE = 0.3
_LEFT_BY_A_CLAIM = {Verdict.SUPPORTED: 1.0, Verdict.UNKNOWN: 0.5, Verdict.CONTRADICTED: 0.1}
_TRUST_IN_AUDIO_TAGS = 0.6
_STRENGTH_WITHOUT_A_FACT = 0.5


def confidence(claims: Sequence[Claim], profile: Profile) -> float:
    """A score from 0 to 1 for how well the tracks bear out the caption's claims."""
    strengths = [
        _strength(claim.fact, profile) if claim.fact else _STRENGTH_WITHOUT_A_FACT
        for claim in claims
        if claim.verdict is Verdict.SUPPORTED
        and (
            claim.fact.share > 0.5
            if claim.fact and claim.kind == "artist"
            else claim.fact or claim.kind != "occasion"
        )
    ]
    value = _WITH_ARTISTS_ALONE if any(claim.kind == "artist" for claim in claims) else _WITH_NOTHING_KNOWN
    if strengths:
        value = _WITH_ARTISTS_ALONE + (1 - _WITH_ARTISTS_ALONE) * (fmean(strengths) + min(strengths)) / 2
    for claim in {(claim.kind, claim.name): claim for claim in claims}.values():
        value *= _LEFT_BY_A_CLAIM[claim.verdict]
    return round(value, 2)


def _strength(fact: Fact, profile: Profile) -> float:
    coverage, enough = fact.known / profile.n_tracks, fact.known / (fact.known + 1)
    return (
        fact.share * (0.4 + 0.6 * coverage) * enough * (_TRUST_IN_AUDIO_TAGS if fact.basis == "audio" else 1)
    )


def evidence(claims: Sequence[Claim], profile: Profile, notes: Sequence[str] = ()) -> str:
    """Says in words what each claim rests on, and then why the caption says no more."""
    distinct = {(claim.kind, claim.name): claim for claim in claims}.values()
    backed = [f"{claim.name}: {claim.reason}" for claim in distinct if claim.verdict is Verdict.SUPPORTED]
    doubted = [
        f"{claim.name} ({claim.reason})" for claim in distinct if claim.verdict is not Verdict.SUPPORTED
    ]
    sentences = [
        "; ".join(backed),
        f"Not supported: {'; '.join(doubted)}" if doubted else "",
        _gap(claims, profile),
        *notes,
    ]
    return (
        " ".join(f"{sentence}." for sentence in sentences if sentence)
        or "It claims nothing that can be checked."
    )


def _gap(claims: Sequence[Claim], profile: Profile) -> str:
    known = profile.known("genres")
    if profile.lead_genres or any(claim.kind == "genre" and claim.fact for claim in claims):
        return ""
    if profile.rests_on_enough(known):
        return "No genre covers most of the tracks"
    share = f"{known or 'none'} of the {profile.n_tracks} tracks"
    return f"A genre is known for {share}, so it says little: tags or audio would help"
