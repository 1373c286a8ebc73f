"""Finds the tracks whose audio is no longer what was embedded, and drops all that was computed from it."""

from duckdb import DuckDBPyConnection

from linernotes.home import Home
from linernotes.pipelines.refresh.audio_sources import audio_source
from linernotes.pipelines.sources.services.clients import REQUEST_THREADS
from linernotes.runtime.threads import map_in_threads
from linernotes.warehouse.erasing import remove_rows
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, TRACK_VALUES

COMPUTED = ((TRACK_VALUES, "provider != 'file'"), (AUDIO_EMBEDDINGS, "encoder NOT LIKE 'imported:%'"))
"""The rows that come from a track's audio. Vectors go last, so that after a kill the track is found again."""
_EMBEDDED = f"""SELECT track_id, audio_path, fingerprint FROM tracks
    JOIN (SELECT track_id, arg_max(fingerprint, stored_at) AS fingerprint FROM stored.previews
        WHERE status = 'ok' GROUP BY track_id) USING (track_id)
    SEMI JOIN (FROM stored.audio_embeddings WHERE {COMPUTED[1][1]}) USING (track_id)
    WHERE audio_path IS NOT NULL AND fingerprint IS NOT NULL"""


def tracks_with_changed_audio(home: Home, db: DuckDBPyConnection) -> list[str]:
    """The tracks whose audio file has another path, size or time than when it was embedded.

    One that is out of reach, as on an unplugged disk, counts as unchanged.
    """

    def changed(batch: list[dict[str, str]]) -> list[str]:
        sources = ((track, audio_source(home, track, None)) for track in batch)
        return [
            track["track_id"]
            for track, source in sources
            if source
            and source.fingerprint != track["fingerprint"]
            and not track["fingerprint"].startswith(f"{source.fingerprint}:")
        ]

    batches = (batch.to_pylist() for batch in db.sql(_EMBEDDED).to_arrow_table().to_batches(256))
    return [track_id for found in map_in_threads(changed, batches, REQUEST_THREADS) for track_id in found]


def forget_changed_audio(home: Home) -> None:
    if home.audio_encoder.can_embed:
        with home.store.connect() as db:
            changed = tracks_with_changed_audio(home, db)
        for table, condition in COMPUTED if changed else ():
            remove_rows(home.store, table, "track_id", changed, condition)
