"""What a search reads of each playlist: a row of vectors and terms. Only a changed playlist is read again."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.profiles.profile import Profile
from linernotes.features.profiles.stored import PLAYLISTS_WITH_FACTS, compute_profiles, read_profiled_tracks
from linernotes.features.search.terms import playlist_terms
from linernotes.features.search.wording import summary, track_titles
from linernotes.features.tags.minilm import DIMENSIONS, embed_texts
from linernotes.runtime.source_code import source_digest

_VECTOR = pa.list_(pa.float32(), DIMENSIONS)
SCHEMA = pa.schema(
    {
        "source": pa.string(),
        "playlist_id": pa.string(),
        "title": pa.string(),
        "inputs_hash": pa.string(),
        "terms": pa.list_(pa.string()),
        "weights": pa.list_(pa.float32()),
        "summary": _VECTOR,
        "track_titles": _VECTOR,
        "caption": _VECTOR,
    }
)


def recipe() -> str:
    """A digest of the code that makes an entry."""
    return source_digest("features.search", "features.profiles", "features.tags.minilm", "features.text")


def current_entries(db: DuckDBPyConnection, earlier: pa.Table) -> pa.Table:
    """An entry for each row of `playlists`, in the order of their keys. Earlier ones that hold are kept."""
    read_profiled_tracks(db, "playlists")
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE searched AS
        SELECT source, playlist_id, title, track_ids,
            concat_ws('. ', nullif(title, ''), nullif(description, '')) AS caption,
            md5([?, source, playlist_id, content_hash, title, description, facts::VARCHAR]::VARCHAR)
                AS inputs_hash
        FROM {PLAYLISTS_WITH_FACTS}""",
        [recipe()],
    )
    db.register("earlier", earlier.select(["inputs_hash"]).append_column("nth", pa.arange(0, len(earlier))))
    kept = db.sql("SELECT nth FROM earlier SEMI JOIN searched USING (inputs_hash)").to_arrow_table()["nth"]
    db.execute("DELETE FROM searched WHERE inputs_hash IN (SELECT inputs_hash FROM earlier)")
    changed = db.sql("SELECT * EXCLUDE (track_ids) FROM searched").to_arrow_table()
    parts = [earlier.take(kept)]
    if changed.num_rows:
        profiles = compute_profiles(db, "searched")
        keys = zip(changed["source"].to_pylist(), changed["playlist_id"].to_pylist(), strict=True)
        parts.append(_entries(changed, [profiles[key] for key in keys]))
    return pa.concat_tables(parts).sort_by([("source", "ascending"), ("playlist_id", "ascending")])


def _entries(listed: pa.Table, profiles: list[Profile]) -> pa.Table:
    captions = listed["caption"].to_pylist()
    terms = list(map(playlist_terms, profiles, captions))
    texts = [*map(summary, profiles), *map(track_titles, profiles), *captions]
    vectors = embed_texts(texts, "Indexing playlists")
    vectors[[not text for text in texts]] = 0  # no caption matches nothing
    return pa.table(
        [
            *(listed[name] for name in ("source", "playlist_id", "title", "inputs_hash")),
            [list(each) for each in terms],
            [list(each.values()) for each in terms],
            *(pa.FixedSizeListArray.from_arrays(part.ravel(), DIMENSIONS) for part in np.split(vectors, 3)),
        ],
        schema=SCHEMA,
    )
