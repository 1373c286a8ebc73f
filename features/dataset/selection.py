"""Decides which playlists train, validate and test, and prepares their captions."""

import logging
from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.dataset.artist_shares import create_artist_shares
from linernotes.features.dataset.copies import find_originals
from linernotes.features.dataset.splits import draw_of, split_of
from linernotes.features.text.captions import Caption
from linernotes.features.text.masking import mask_artists
from linernotes.settings.dataset import DatasetOptions
from linernotes.warehouse.queries import records, scalar, sql_file

log = logging.getLogger("linernotes")


_CAPTIONED = pa.schema(
    dict.fromkeys(("source", "playlist_id", "caption", "masked_caption", "hashed_split"), pa.string())
    | {"n_words": pa.int64(), "is_approved": pa.bool_()}
)
_ORIGINALS = pa.schema(dict.fromkeys(("playlist_id", "original"), pa.string()))


def build_dataset(db: DuckDBPyConnection, options: DatasetOptions) -> pa.Table:
    """The rows of `dataset` for the playlists that `db` shows."""
    create_artist_shares(db, "playlists")
    described = records(db, sql_file(__name__, "captions"))
    for row in described:
        caption = Caption(row["title"], row["description"])
        row["caption"] = str(caption)
        row["masked_caption"] = str(caption.map(partial(mask_artists, ranked_artists=row["ranked_artists"])))
        row["n_words"] = len(caption.words())
        row["hashed_split"] = split_of(
            row["playlist_id"], options.seed, options.validation_share, options.test_share
        )
    db.register("captioned", pa.Table.from_pylist(described, schema=_CAPTIONED))
    parameters = {
        "lower": options.lower_percentile / 100,
        "upper": options.upper_percentile / 100,
        "test_only": [source.lower() for source in options.test_only_sources],
        "held_out": _held_out_editors(db, options),
    }
    db.execute(sql_file(__name__, "dataset"), parameters)
    kept = db.sql("SELECT source, playlist_id FROM alone WHERE split IS NOT NULL").to_arrow_table()
    originals = find_originals(db, kept)
    db.register("originals", pa.table([list(originals), list(originals.values())], schema=_ORIGINALS))
    return db.sql(sql_file(__name__, "sides")).to_arrow_table()


def _held_out_editors(db: DuckDBPyConnection, options: DatasetOptions) -> list[str]:
    owners = scalar(db, "SELECT list(DISTINCT owner) FROM playlists WHERE owner IS NOT NULL") or []
    for name in sorted(set(options.held_out_editors) - set(owners)):
        log.warning("`held_out_editors` under [dataset] names %r, who owns no playlist", name)
    return [
        owner
        for owner in owners
        if owner in options.held_out_editors or draw_of(owner, options.seed) < options.held_out_editor_share
    ]
