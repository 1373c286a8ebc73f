"""Decides which playlists train, validate and test, and prepares their captions."""

from typing import Self

import pyarrow as pa
from duckdb import DuckDBPyConnection
from pydantic import Field, model_validator

from features.artists import create_artist_shares
from features.captions import Caption, caption_words
from features.masking import mask_artists
from features.options import Options
from features.splits import split_of
from warehouse.queries import records, sql_file


class DatasetOptions(Options):
    """Which playlists are learned from."""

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
        parts = (row["title"], row["description"])
        row["caption"] = str(Caption(*parts))
        row["masked_caption"] = str(Caption(*(mask_artists(part, row["ranked_artists"]) for part in parts)))
        row["n_words"] = len(caption_words(" ".join(parts)))
        row["hashed_split"] = split_of(
            row["playlist_id"], options.seed, options.validation_share, options.test_share
        )
    db.register("captioned", pa.Table.from_pylist(described, schema=_CAPTIONED))
    parameters = {
        "lower": options.lower_percentile / 100,
        "upper": options.upper_percentile / 100,
        "test_only": list(options.test_only_sources),
    }
    return db.sql(sql_file("features", "dataset"), params=parameters).to_arrow_table()
