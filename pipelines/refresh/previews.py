"""Embeds the audio of the tracks that lack a vector, and records what became of each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from linernotes.features.audio.analysis import Outcome
from linernotes.features.audio.interface import AudioEncoder
from linernotes.features.audio.plugin_encoder import ENCODER_FAILED, PluginEncoder
from linernotes.features.vectors.rows import vector_row
from linernotes.pipelines.refresh.aliases import create_matchable
from linernotes.pipelines.refresh.audio_sources import DEEZER, audio_source, embed_sources
from linernotes.pipelines.refresh.audio_values import Described, value_rows
from linernotes.pipelines.refresh.changed_audio import forget_changed_audio
from linernotes.pipelines.refresh.tally import Tally, doubting_misses
from linernotes.pipelines.sources.services.clients import Services
from linernotes.pipelines.sources.services.deezer import UnknownTrack
from linernotes.pipelines.sources.services.http import ServiceError
from linernotes.runtime.threads import commit_as_it_goes
from linernotes.warehouse.queries import scalar, sql_file
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, PREVIEWS, TRACK_VALUES

_TRACKS_AT_ONCE = 200_000


def embedding_rows(outcomes: Iterable[Outcome], encoder: AudioEncoder) -> list[dict[str, Any]]:
    return [
        vector_row(encoder, each.embedding, track_id=each.key, tag_probabilities=each.tag_probabilities)
        for each in outcomes
        if each.embedding is not None
    ]


def embed_missing_tracks(
    services: Services, misses_before: datetime, described: Described | None = None, backfill: bool = False
) -> Counter[str]:
    """Embeds the tracks that have no audio vector yet.

    Returns how many clips were tried, by status. A kill loses at most half a minute's work. A backfill also
    tries the clips again on which a user's encoder failed.
    """
    home, encoder, described = services.home, services.home.audio_encoder, described or Described()
    forget_changed_audio(home)
    with home.store.connect() as db:
        create_matchable(db, home.settings.deezer)
        query = sql_file(__name__, "pending_audio")
        rows = db.sql(query, params=[encoder.version, misses_before]).to_arrow_table()
        if isinstance(encoder, PluginEncoder) and rows.num_rows:
            query = "SELECT mode(dimensions) FROM stored.audio_embeddings WHERE encoder_version = ?"
            encoder.dimensions = scalar(db, query, encoder.version) or 0
    tried, tally = Counter[str](), Tally(DEEZER, "previews")
    for batch in rows.to_batches(_TRACKS_AT_ONCE):
        pending = {row["track_id"]: row for row in batch.to_pylist()}
        tried += _embed_tracks(services, pending, tally, described, backfill)
    if home.settings.deezer.enabled:
        tally.record(home.store)
    return tried


def _embed_tracks(
    services: Services, pending: dict[str, dict[str, Any]], tally: Tally, described: Described, backfill: bool
) -> Counter[str]:
    home, encoder = services.home, services.home.audio_encoder
    deezer = services.deezer if home.settings.deezer.enabled else None
    settled, sources, sources_of_settled = [], {}, {}
    for track_id, track in pending.items():
        source = audio_source(home, track, deezer if track["wanted"] else None) if encoder.can_embed else None
        if track["embedded"]:  # imported, or a kill came between the vector and its status
            settled.append(Outcome(track_id, "ok"))
            sources_of_settled[track_id] = source and source.fingerprint
        elif source:
            untried = track["status"] in ("ok", "retry") or source.fingerprint != track["fingerprint"]
            # Encoders differ in how short a clip they take.
            is_another = track["encoder_version"] != encoder.version
            untried |= track["status"] == "too_short" and is_another
            untried |= track["status"] == ENCODER_FAILED and (is_another or backfill)
            if untried or (source.fingerprint == DEEZER and track["old"]):
                sources[track_id] = source
        elif track["awaits_match"]:
            settled.append(Outcome(track_id, "retry", "it is not yet matched on Deezer"))
        elif track["fingerprint"] is None and track["status"] != "ok":
            settled.append(
                Outcome(track_id, "no_preview", "it has no audio file, and is not fetched from Deezer")
            )

    def commit(outcomes: list[Outcome]) -> None:
        # Values come first: after a kill, a track without a vector is done again.
        home.store.append(TRACK_VALUES, TRACK_VALUES.rows(value_rows(outcomes)))
        described.count(outcomes, encoder.name)
        home.store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(embedding_rows(outcomes, encoder)))
        news = []
        for outcome in outcomes:
            source, before = sources.get(outcome.key), pending[outcome.key]
            row = {
                "status": outcome.status,
                "detail": outcome.detail,
                "fingerprint": source.fingerprint if source else sources_of_settled.get(outcome.key),
            }
            # A miss that is confirmed is stored again, which restarts its clock.
            if not row.items() <= before.items() or (source and outcome.status not in ("ok", "retry")):
                news.append(row | {"track_id": outcome.key, "encoder_version": encoder.version})
            if source:
                tried[outcome.status] += 1
        home.store.append(PREVIEWS, PREVIEWS.rows(news))

    tried: Counter[str] = Counter()
    commit(settled)
    remote = {track_id for track_id, source in sources.items() if source.fingerprint == DEEZER}
    fresh = {track_id for track_id in remote if pending[track_id]["status"] != "no_preview"}

    def exists(outcome: Outcome) -> bool | None:
        says_something = outcome.key in fresh and outcome.status != "retry"
        return outcome.detail != UnknownTrack.MESSAGE if says_something else None

    def counted() -> Iterator[Outcome]:
        for outcome, believed in doubting_misses(embed_sources(home, list(sources.values())), exists):
            outcome = outcome if believed else replace(outcome, status="retry")
            if outcome.key in remote and outcome.status == "retry":
                tally.errors.append(ServiceError(outcome.detail))
            elif outcome.key in remote:
                tally.answered += 1
            yield outcome

    commit_as_it_goes(counted(), commit)
    return tried
