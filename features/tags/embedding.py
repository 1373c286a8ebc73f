"""Embeds the tag words that the warehouse has not met."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.tags.encoders import TagEncoder
from linernotes.features.tags.plugin import PluginTags
from linernotes.features.vectors.rows import vector_row
from linernotes.settings.encoders import IMPORTED
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.tables import TAG_EMBEDDINGS


def embed_new_words(
    db: DuckDBPyConnection, encoder: TagEncoder, audio_tags: bool, tracks: str = "tracks"
) -> pa.Table:
    """Embeds these tracks' new tag words, as rows for `tag_embeddings`. With none, no model is loaded."""

    def new_words(tags: str) -> list[str]:
        query = f"""SELECT coalesce(list(word ORDER BY word), []) FROM (
            SELECT unnest(words) AS word FROM {tags} UNION SELECT unnest(words) FROM audio_tag_names WHERE $1
            EXCEPT SELECT word FROM stored.tag_embeddings WHERE encoder_version = $2)"""
        return scalar(db, query, audio_tags, encoder.version)

    # An imported encoder may get the word tomorrow. Which track has which tag is asked only for a new word.
    if encoder.name.startswith(IMPORTED) or not new_words("stored.tags"):
        return TAG_EMBEDDINGS.rows([])
    if isinstance(encoder, PluginTags):
        query = "SELECT max(dimensions) FROM stored.tag_embeddings WHERE encoder_version = ?"
        encoder.dimensions = scalar(db, query, encoder.version) or 0
    words = new_words(f"track_tags SEMI JOIN {tracks} USING (track_id) WHERE provider != 'audio'")
    vectors = encoder.embed(words)
    return TAG_EMBEDDINGS.rows(vector_row(encoder, vector, word=word) for word, vector in vectors.items())
