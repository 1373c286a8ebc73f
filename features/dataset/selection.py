"""Decides which playlists train, validate and test, and prepares their captions."""

import logging
from functools import partial
from typing import Self

import pyarrow as pa
from duckdb import DuckDBPyConnection
from pydantic import ConfigDict, Field, model_validator

from linernotes.features.dataset.artist_shares import create_artist_shares
from linernotes.features.dataset.splits import draw_of, split_of
from linernotes.features.text.captions import Caption
from linernotes.features.text.masking import mask_artists
from linernotes.settings.section import Options
from linernotes.warehouse.queries import records, scalar, sql_file

log = logging.getLogger("linernotes")


class DatasetOptions(Options):
    """Which playlists are learned from."""

    model_config = ConfigDict(coerce_numbers_to_str=True)  # Deezer's editors are numbers

    lower_percentile: float = Field(default=5, ge=0, le=100)
    """Per source, drop playlists whose track count is below this percentile."""
    upper_percentile: float = Field(default=95, ge=0, le=100)
    """Per source, drop playlists whose track count or caption length is above this percentile."""
    validation_share: float = Field(default=0.2, gt=0, lt=1)
    """The share of playlists that picks the best epoch."""
    test_share: float = Field(default=0.2, gt=0, lt=1)
    """The share of playlists that is scored."""
    seed: int = 0
    """Seeds the hash of a playlist's id that decides its split."""
    test_only_sources: tuple[str, ...] = ("spotify",)
    """Sources that never train. They make up the external test set."""
    held_out_editors: tuple[str, ...] = ()
    """Owners whose playlists never train. They make up the test set unseen_editors."""
    held_out_editor_share: float = Field(default=0, ge=0, lt=1)
    """Also hold out about this share of all owners, by a seeded hash of their names."""

    @model_validator(mode="after")
    def _leave_something_to_train_on(self) -> Self:
        if self.lower_percentile > self.upper_percentile:
            raise ValueError("lower_percentile is above upper_percentile")
        if self.validation_share + self.test_share >= 1:
            raise ValueError("validation_share and test_share leave nothing to train on")
        return self


_CAPTIONED = pa.schema(
    dict.fromkeys(("source", "playlist_id", "caption", "masked_caption", "hashed_split"), pa.string())
    | {"n_words": pa.int64()}
)


def build_dataset(db: DuckDBPyConnection, options: DatasetOptions) -> pa.Table:
    """The rows of `dataset` for the playlists that `db` shows."""
    create_artist_shares(db, "playlists")
    described = records(
        db,
        """SELECT source, playlist_id, coalesce(title, '') AS title, description, ranked_artists
        FROM playlists JOIN artist_shares USING (source, playlist_id) WHERE description IS NOT NULL""",
    )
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
    return db.sql(sql_file(__name__, "dataset"), params=parameters).to_arrow_table()


def _held_out_editors(db: DuckDBPyConnection, options: DatasetOptions) -> list[str]:
    owners = scalar(db, "SELECT list(DISTINCT owner) FROM playlists WHERE owner IS NOT NULL") or []
    for name in sorted(set(options.held_out_editors) - set(owners)):
        log.warning("`held_out_editors` under [dataset] names %r, who owns no playlist", name)
    return [
        owner
        for owner in owners
        if owner in options.held_out_editors or draw_of(owner, options.seed) < options.held_out_editor_share
    ]
