"""Embeds the tag words that the warehouse has not met."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from features.tags.encoders import TagEncoder
from warehouse.queries import scalar
from warehouse.tables import TAG_EMBEDDINGS


def embed_new_words(db: DuckDBPyConnection, encoder: TagEncoder, tracks: str = "tracks") -> pa.Table:
    """Rows for `tag_embeddings`. The encoder loads nothing unless a word of these tracks is new."""
    words = scalar(
        db,
        """SELECT coalesce(list(word ORDER BY word), []) FROM (
            SELECT unnest(words) AS word FROM track_tags SEMI JOIN query_table(?) USING (track_id)
            EXCEPT SELECT word FROM stored.tag_embeddings WHERE encoder_version = ?)""",
        tracks,
        encoder.version,
    )
    recipe = {"encoder": encoder.name, "encoder_version": encoder.version, "dimensions": encoder.dimensions}
    return TAG_EMBEDDINGS.rows(
        {"word": word, "embedding": vector, **recipe}
        for word, vector in zip(words, encoder.embed(words), strict=True)
    )
