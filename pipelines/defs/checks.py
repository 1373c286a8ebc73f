"""Blocking checks: when one fails it names the offending rows, and nothing downstream runs."""

from collections.abc import Callable

import dagster as dg
import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.pipelines.defs.resources import HomeResource
from linernotes.warehouse import tables
from linernotes.warehouse.checks import bad_vectors, duplicate_keys, playlists_in_two_splits
from linernotes.warehouse.schema import Table

_ROWS_NAMED = 20
_ROWS_IN_SUMMARY = 3

Rule = Callable[[DuckDBPyConnection, Table], pa.Table]

_TABLES_OF_ASSET = {
    "playlists": (tables.PLAYLIST_SNAPSHOTS, tables.TRACKS, tables.REFRESHES),
    "dataset": (tables.DATASET,),
    "track_aliases": (tables.TRACK_ALIASES,),
    "previews": (tables.PREVIEWS,),
    "audio_embeddings": (tables.AUDIO_EMBEDDINGS,),
    "track_tags": (tables.TAGS, tables.ALBUM_LOOKUPS),
    "tag_embeddings": (tables.TAG_EMBEDDINGS,),
    "training_set": (tables.TRAINING_SETS,),
    "captioner": (tables.TRAINING_RUNS, tables.TRAINING_EPOCHS),
    "predictions": (tables.PREDICTIONS,),
    "suggested_captions": (tables.SUGGESTED_CAPTIONS,),
    "scores": (tables.SCORES, tables.EDITOR_SCORES),
    "audit_captions": (tables.AUDIT_CAPTIONS, tables.CLIP_EMBEDDINGS),
    "text_embeddings": (tables.TEXT_EMBEDDINGS,),
}


def _check(asset: str, name: str, description: str, rule: Rule) -> dg.AssetChecksDefinition:
    @dg.asset_check(asset=asset, name=name, description=description, blocking=True)
    def check(home: HomeResource) -> dg.AssetCheckResult:
        with home.open().store.connect() as db:
            broken = {table.name: rule(db, table) for table in _TABLES_OF_ASSET[asset]}
        count = sum(rows.num_rows for rows in broken.values())
        named = [
            f"{table}({', '.join(f'{column}={value}' for column, value in row.items())})"
            for table, rows in broken.items()
            for row in rows.slice(0, _ROWS_NAMED).to_pylist()
        ]
        return dg.AssetCheckResult(
            passed=not count,
            description=f"{count} offending: {'; '.join(named[:_ROWS_IN_SUMMARY])}" if count else None,
            metadata={"offending": count, "offending_rows": dg.MetadataValue.json(named)},
        )

    return check


CHECKS = [
    *(_check(asset, "unique_keys", "No two rows share a key.", duplicate_keys) for asset in _TABLES_OF_ASSET),
    *(
        _check(asset, "finite_vectors", "Vectors are finite, not zero, and of the right length.", bad_vectors)
        for asset in ("audio_embeddings", "tag_embeddings", "text_embeddings")
    ),
    _check("dataset", "one_split_per_playlist", "No playlist id is in two splits.", playlists_in_two_splits),
]
