"""How far a caption can be trusted, as a number and in words."""

from collections.abc import Sequence
from statistics import fmean

from linernotes.features.profiles.profile import Profile
from linernotes.models.captioners.checking.claims import Claim, Support

_WITH_NOTHING_SAID_OF_THE_WHOLE = 0.3
_LEFT_BY_A_SOUND = 0.9  # it is the artist's usual one, which these tracks may not have
_LEFT_BY_A_CLAIM = {Support.SUPPORTED: 1.0, Support.UNVERIFIED: 0.85, Support.RULED_OUT: 0.1}


def confidence(claims: Sequence[Claim], profile: Profile) -> float:
    """A score from 0 to 1 for how surely the tracks bear out what the caption says of them all.

    The weakest claim counts most. It is lower where the music of many tracks is unknown.
    """
    supported = [claim for claim in claims if claim.support is Support.SUPPORTED]
    value = _WITH_NOTHING_SAID_OF_THE_WHOLE
    if sureness := [claim.sureness for claim in supported if claim.sureness]:
        by_credits = max((claim.sureness or 0 for claim in supported if claim.kind == "artist"), default=0)
        known = max(*map(profile.known, ("genres", "feel", "themes")), by_credits * profile.n_tracks)
        value = (min(sureness) + fmean(sureness)) / 2 * (known / profile.n_tracks) ** 0.25
    for claim in _distinct(claims):
        value *= _LEFT_BY_A_SOUND if claim.kind == "sound" else _LEFT_BY_A_CLAIM[claim.support]
    return round(value, 2)


def evidence(claims: Sequence[Claim], profile: Profile, notes: Sequence[str] = ()) -> str:
    """Says in words what each claim rests on, and then why the caption says no more."""
    sentences = [
        label + "; ".join(form.format(claim) for claim in found)
        for support, label, form in (
            (Support.SUPPORTED, "", "{0.name}: {0.reason}"),
            (Support.UNVERIFIED, "Unverified: ", "{0.name} ({0.reason})"),
            (Support.RULED_OUT, "Ruled out: ", "{0.name} ({0.reason})"),
        )
        if (found := [claim for claim in _distinct(claims) if claim.support is support])
    ]
    if not profile.rests_on_enough(known := profile.known("genres")):
        share = f"{known or 'none'} of the {profile.n_tracks} tracks"
        sentences.append(f"A genre is known for {share}: tags or audio would help")
    return " ".join(f"{each}." for each in (*sentences, *notes)) or "It claims nothing that can be checked."


def _distinct(claims: Sequence[Claim]) -> list[Claim]:
    """Each claim once. One that is made twice is judged as where it is least supported."""
    worst_last = sorted(claims, key=lambda claim: list(Support).index(claim.support))
    return list({(claim.kind, claim.name): claim for claim in worst_last}.values())
