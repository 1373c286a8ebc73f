"""Says in plain sentences what a model's test scores show, and what they do not."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

SIGNIFICANT = 0.05
_SMALL_TEST = 100
_CARRIED_BELOW = 0.75
"""Artist playlists carry a score if the other playlists get less than this share of it."""

Score = Mapping[str, Any]
"""A row of `scores`."""


@dataclass(frozen=True)
class ScoreSummary:
    headline: str
    caveats: list[str]


def summarise_scores(model: str, scores: Mapping[str, Score]) -> ScoreSummary:
    """Judges the model in words, from one test set's scores of the whole caption, given by metric."""
    if not (cider := scores.get("cider")):
        return ScoreSummary("One test playlist is too few to tell how good the model is.", [])
    caveats = [*_artist_playlists(model, cider), *_small_test(cider), *_fact_check(model, scores)]
    return ScoreSummary(_headline(model, cider), caveats)


def _headline(model: str, cider: Score) -> str:
    tested, value, rule = f"On {cider['n_playlists']:,} test playlists", cider["value"], cider["rule_value"]
    if model == "rule":
        return f"The model is the plain rule, which others must beat. {tested} it scores CIDEr {value:.1f}."
    if rule is None:
        return (
            f"{tested} the model scores CIDEr {value:.1f}. "
            "The next run will score a plain rule too, to give that a scale."
        )
    whole, others = _leader(cider), _leader(cider, "other_")
    headline = f"{tested}, {whole or 'neither the model nor a plain rule'} is clearly closer to the editors' "
    headline += f"wording. The model scores CIDEr {value:.1f}, and the rule {rule:.1f}."
    if others and others != whole:  # a few artist playlists can hide the gap, or reverse it
        count = cider["n_playlists"] - cider["n_artist_playlists"]
        headline += f" But on the {count:,} that are not about one artist, {others} is clearly ahead."
    return headline


def _leader(cider: Score, subset: str = "") -> str | None:
    """Who scores higher, if the paired test bears the gap out."""
    if cider[f"{subset}p_value"] is None or cider[f"{subset}p_value"] >= SIGNIFICANT:
        return None
    return "the model" if cider[f"{subset}value"] > cider[f"{subset}rule_value"] else "a plain rule"


def _artist_playlists(model: str, cider: Score) -> Iterator[str]:
    count, others = cider["n_artist_playlists"], cider["other_value"]
    if count == cider["n_playlists"]:
        yield "Every test playlist is about one artist, and such titles are easy to guess."
    elif count and others is not None:
        these = "1 playlist" if count == 1 else f"{count:,} playlists"
        rule = "" if model == "rule" else f", and the rule {cider['other_rule_value']:.1f}"
        rest = f"On the other {cider['n_playlists'] - count:,}, the model scores {others:.1f}{rule}."
        lead = "Much of the score comes from" if others < _CARRIED_BELOW * cider["value"] else "The test has"
        yield f"{lead} {these} about one artist, where titles are easy to guess. {rest}"


def _small_test(cider: Score) -> Iterator[str]:
    if cider["n_playlists"] < _SMALL_TEST and cider["low"] is not None:
        yield (
            f"This is a small test, so the score is rough: its 95% interval is {cider['low']:.1f} to "
            f"{cider['high']:.1f}."
        )


def _fact_check(model: str, scores: Mapping[str, Score]) -> Iterator[str]:
    if not (unsupported := scores.get("unsupported")):
        return
    total = unsupported["n_playlists"]
    ours, rules = (round((unsupported[side] or 0) * total / 100) for side in ("value", "rule_value"))
    sentence = f"The fact check finds an unsupported claim in {ours:,} of the model's {total:,} captions"
    sentence += "." if model == "rule" else f", and in {rules:,} of the rule's."
    if model in ("linernotes", "llm"):
        sentence += " This model picks its captions with the same check, so that is no independent test."
    yield sentence
