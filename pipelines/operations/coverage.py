"""How much of its work each asset has done. Dagster's metadata and `status` both show this."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from linernotes.features.dataset.inputs import EncoderVersions


@dataclass(frozen=True)
class _Measure:
    view: str | None
    covered: str = "NULL"
    """An SQL expression for the share that is covered."""
    of: str | None = None


@dataclass(frozen=True)
class Coverage:
    rows: int | None
    share: float | None
    of: str | None


def _share(condition: str, relation: str) -> str:
    return f"(SELECT avg(({condition})::INT) FROM {relation})"


_MEASURES = {
    "playlists": _Measure("playlists", _share("description IS NOT NULL", "playlists"), "playlists described"),
    "dataset": _Measure("dataset", _share("split IS NOT NULL", "dataset"), "playlists kept"),
    "track_aliases": _Measure(
        "track_aliases", _share("same_as IS NOT NULL", "track_aliases"), "tracks matched"
    ),
    "previews": _Measure(
        "previews",
        "count(*) FILTER (status = 'ok') / nullif((SELECT count(*) FROM tracks), 0)",
        "tracks with audio",
    ),
    "audio_embeddings": _Measure(
        "audio_embeddings",
        _share(
            "track_id IN (SELECT track_id FROM audio_embeddings "
            "WHERE encoder_version = getvariable('audio'))",
            "tracks",
        ),
        "tracks embedded",
    ),
    "track_tags": _Measure(
        "track_tags",
        "count(DISTINCT track_id) FILTER (provider != 'audio') / nullif((SELECT count(*) FROM tracks), 0)",
        "tracks tagged",
    ),
    "tag_embeddings": _Measure(
        "tag_embeddings",
        _share("embedding IS NOT NULL", "stored.tag_embeddings WHERE encoder_version = getvariable('tags')"),
        "words known",
    ),
    "training_set": _Measure("training_sets"),
    "captioner": _Measure("training_runs"),
    "predictions": _Measure("predictions"),
    "suggested_captions": _Measure(
        "suggested_captions",
        _share(
            "(source, playlist_id) IN (SELECT (source, playlist_id) FROM suggested_captions)",
            "dataset WHERE dropped_reason = 'no_description'",
        ),
        "undescribed playlists",
    ),
    "scores": _Measure("scores"),
    "audit_captions": _Measure(
        "audit_captions", _share("music NOTNULL", "audit_captions"), "captions with music"
    ),
    "text_embeddings": _Measure("text_embeddings"),
    **{
        f"audit_{analysis}": _Measure(f"audit_results WHERE analysis = '{analysis}'")
        for analysis in ("categories", "authorship", "retrieval")
    },
    "report": _Measure(None),
}

ASSETS = tuple(_MEASURES)


def relation_of(asset: str) -> str | None:
    """The view that holds an asset's rows, with a condition if it holds others too."""
    return _MEASURES[asset].view


def coverage(db: DuckDBPyConnection, asset: str, encoders: EncoderVersions) -> Coverage:
    measure = _MEASURES[asset]
    if measure.view is None:
        return Coverage(None, None, None)
    db.execute("SET VARIABLE audio = ?", [encoders.audio])
    db.execute("SET VARIABLE tags = ?", [encoders.tags])
    [(rows, share)] = db.execute(f"SELECT count(*), {measure.covered} FROM {measure.view}").fetchall()
    return Coverage(rows, share, measure.of)
