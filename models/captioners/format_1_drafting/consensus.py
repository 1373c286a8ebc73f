"""Ranks drafts by how much they agree with what the playlist's editor is likely to write."""

from collections.abc import Sequence

from linernotes.features.text.captions import Caption
from linernotes.features.text.masking import PLACEHOLDER
from linernotes.models.captioners.format_1_drafting.precedents import Brief, Precedents

_DRAFTS_SAY = 0.5  # against 1 for the similar playlists' captions


def rank_by_consensus(
    candidates: Sequence[Caption], drafts: Sequence[Caption], brief: Brief, precedents: Precedents
) -> list[Caption]:
    """Sorts candidates by expected CIDEr against the drafts and similar playlists' captions.

    Likely words add to it.
    """
    rarity = precedents.rarity
    voters = [(draft, _DRAFTS_SAY / len(drafts)) for draft in drafts] + brief.similar
    references = [(rarity.weigh(voter.words()), weight) for voter, weight in voters]
    own_vote = dict(voters)

    def merit(candidate: Caption) -> tuple[bool, bool, float]:
        words = candidate.words()
        weighted = rarity.weigh(words)
        agreement = sum(weight * weighted.cider(reference) for reference, weight in references)
        # A caption's vote for itself would favour whatever is merely near.
        agreement -= own_vote.get(candidate, 0) * weighted.cider(weighted)
        likely = sum(brief.words.get(word, 0) * rarity.of(word) ** 2 for word in dict.fromkeys(words))
        names_artist = brief.about_artist and bool(PLACEHOLDER.search(candidate.title))
        return names_artist, not precedents.is_taken(candidate), agreement + likely / (weighted.norms[0] or 1)

    return sorted(candidates, key=merit, reverse=True)


def varied(ranked: Sequence[Caption]) -> list[Caption]:
    """Drops repeated wordings. A caption that shares its title or description with a better one goes last."""
    fresh = []
    wordings: dict[object, Caption] = {}
    seen: set[tuple[str, ...]] = set()
    for caption in ranked:
        parts = (tuple(caption.words("title")), tuple(caption.words("description")))
        wordings.setdefault(parts, caption)
        if seen.isdisjoint(parts):
            fresh.append(caption)
            seen.update(parts)
    return list(dict.fromkeys([*fresh, *wordings.values()]))
