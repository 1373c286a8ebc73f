"""Stores what the descriptors make of tracks, and describes the tracks that were embedded without them."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from linernotes.features.audio.analysis import Outcome
from linernotes.features.audio.descriptors import OURS, Description, Descriptor, chosen_descriptors
from linernotes.features.audio.plugin_encoder import ENCODER_FAILED
from linernotes.pipelines.refresh.audio_sources import Source, analyse_sources, audio_source
from linernotes.pipelines.sources.services.clients import Services
from linernotes.runtime.threads import commit_as_it_goes
from linernotes.warehouse.queries import sql_file
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import PREVIEWS, TRACK_VALUES

log = logging.getLogger("linernotes")

_TRACKS_AT_ONCE = 200_000


@dataclass
class Described:
    """How a run's descriptors, and a user's own encoder, fared."""

    tracks: int = 0
    unread: int = 0
    """Tracks whose audio could not be had again."""
    faults: Counter[str] = field(default_factory=Counter)
    """Tracks lost, by the name of the user's code."""
    examples: dict[str, str] = field(default_factory=dict)

    def count(self, outcomes: Iterable[Outcome], encoder: str = "") -> None:
        for outcome in outcomes:
            self.tracks += any(each.values for each in outcome.descriptions)
            faults = {each.descriptor.name: each.fault for each in outcome.descriptions if each.fault}
            if outcome.status == ENCODER_FAILED:
                faults[encoder] = str(outcome.detail)
            for name, fault in faults.items():
                self.faults[name] += 1
                self.examples.setdefault(name, f"{outcome.key!r}: {fault}")

    def warn(self) -> None:
        for name, count in self.faults.items():
            log.warning("%s failed on %d of the tracks, such as %s", name, count, self.examples[name])
        if self.unread:
            log.warning("The audio of %d tracks could not be read again, so they lack values", self.unread)


def value_rows(outcomes: Iterable[Outcome]) -> list[dict[str, Any]]:
    """The outcomes' values as rows for `TRACK_VALUES`.

    Each descriptor also leaves a receipt, so that it is not asked again where it found nothing. That row has
    an empty name, and the value 1, or 0 if it failed. The view hides it.
    """
    return [
        {"track_id": outcome.key, "provider": each.descriptor.provider, "name": name, "value": float(value)}
        for outcome in outcomes
        for each in outcome.descriptions
        for name, value in {"": each.fault is None, **each.values}.items()
    ]


def describe_embedded_tracks(services: Services, described: Described, backfill: bool = False) -> None:
    """Runs the user's descriptors on the tracks that lack them and whose audio needs no download.

    A backfill also runs ours, downloads previews again, and tries again what failed. Nothing is embedded.
    """
    home = services.home
    chosen = chosen_descriptors(home.settings.audio.descriptors)
    descriptors = {each.provider: each for each in chosen if backfill or each != OURS}
    if not descriptors:
        return
    deezer = services.deezer if backfill and home.settings.deezer.enabled else None
    asked = {"providers": list(descriptors), "backfill": backfill, "embeds": home.audio_encoder.can_embed}
    with home.store.connect() as db:
        rows = db.sql(sql_file(__name__, "pending_descriptors"), params=asked).to_arrow_table()
    for batch in rows.to_batches(_TRACKS_AT_ONCE):
        tracks = {row["track_id"]: row for row in batch.to_pylist()}
        alike: dict[tuple[Descriptor, ...], list[Source]] = defaultdict(list)
        for track in tracks.values():
            if source := audio_source(home, track, deezer if track["wanted"] else None):
                alike[tuple(descriptors[provider] for provider in track["lacking"])].append(source)
        for lacking, sources in alike.items():
            commit = partial(_commit, home.store, tracks, lacking, described)
            commit_as_it_goes(analyse_sources(home, sources, lacking), commit)


def _commit(
    store: Store,
    tracks: dict[str, dict[str, Any]],
    asked: Sequence[Descriptor],
    described: Described,
    outcomes: list[Outcome],
) -> None:
    read = [each for each in outcomes if each.status == "ok"]
    lost = [
        Outcome(each.key, each.status, descriptions=[Description(one, fault=each.status) for one in asked])
        for each in outcomes
        if each.status not in ("ok", "retry")
    ]
    news = []
    for outcome in read:
        before = tracks[outcome.key]
        # The faults of descriptors that did not run now still hold.
        starts = tuple(f"{each.name} " for each in asked)
        kept = [line for line in (before["detail"] or "").splitlines() if not line.startswith(starts)]
        detail = "\n".join([*kept, *(outcome.detail or "").splitlines()]) or None
        if before["status"] == "ok" and detail != before["detail"]:
            news.append(before | {"detail": detail})
    store.append(PREVIEWS, PREVIEWS.rows(news))
    store.append(TRACK_VALUES, TRACK_VALUES.rows(value_rows([*read, *lost])))
    described.count(read)
    described.unread += len(outcomes) - len(read)
