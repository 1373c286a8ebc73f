"""Embeds the audio of the tracks that lack a vector, and records what became of each."""

import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from features.audio.encoders import AudioEncoder
from features.audio.streaming import Outcome, embed_clips, file_clip
from warehouse.queries import records, sql_file
from warehouse.store import Store
from warehouse.tables import AUDIO_EMBEDDINGS, PREVIEWS

_COMMIT_SECONDS = 60


def embedding_rows(outcomes: Iterable[Outcome], encoder: AudioEncoder) -> list[dict[str, Any]]:
    recipe = {"encoder": encoder.name, "encoder_version": encoder.version, "dimensions": encoder.dimensions}
    embedded = (outcome for outcome in outcomes if outcome.embedding is not None)
    return [{"track_id": outcome.key, "embedding": outcome.embedding, **recipe} for outcome in embedded]


def embed_missing_tracks(store: Store, encoder: AudioEncoder, workers: int) -> Counter[str]:
    """Returns how many clips were tried, by status. A kill loses at most the last minute's work."""
    with store.connect() as db:
        pending = {
            row["track_id"]: row
            for row in records(db, sql_file("pipelines", "pending_audio"), encoder.version)
        }

    settled, clips, fingerprints = [], [], {}
    for track_id, track in pending.items():
        if track["embedded"]:  # a kill came between the vector and its status
            settled.append(Outcome(track_id, "ok"))
        elif track["audio_path"] is None:
            settled.append(Outcome(track_id, "no_preview", "no audio file is named"))
        else:
            path = Path(track["audio_path"])
            fingerprints[track_id] = _fingerprint(path)
            if track["status"] in ("ok", "retry") or fingerprints[track_id] != track["fingerprint"]:
                clips.append(file_clip(track_id, path))

    def commit(outcomes: list[Outcome]) -> None:
        store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(embedding_rows(outcomes, encoder)))
        rows = (
            {
                "track_id": o.key,
                "status": o.status,
                "detail": o.detail,
                "fingerprint": fingerprints.get(o.key),
            }
            for o in outcomes
        )
        store.append(
            PREVIEWS,
            PREVIEWS.rows(row for row in rows if not row.items() <= pending[str(row["track_id"])].items()),
        )

    commit(settled)
    tried: Counter[str] = Counter()
    batch: list[Outcome] = []
    due = time.monotonic() + _COMMIT_SECONDS
    try:
        for outcome in embed_clips(clips, encoder, workers):
            tried[outcome.status] += 1
            batch.append(outcome)
            if time.monotonic() >= due:
                full, batch, due = batch, [], time.monotonic() + _COMMIT_SECONDS
                commit(full)
    finally:
        commit(batch)
    return tried


def _fingerprint(path: Path) -> str:
    try:
        stat = path.stat()
    except OSError:
        return str(path)
    return f"{path}:{stat.st_size}:{stat.st_mtime_ns}"
