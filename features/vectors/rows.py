"""The rows in which vectors are stored, each with the name and version of its encoder."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np

from linernotes.runtime.threads import commit_as_it_goes
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.schema import Table
from linernotes.warehouse.store import Store

Keyed = Iterable[tuple[str, np.ndarray]]


class Encoder(Protocol):
    name: str
    version: str


def vector_row(encoder: Encoder, vector: np.ndarray | None, **others: Any) -> dict[str, Any]:
    """A row for any table of embeddings, with the encoder's name and version."""
    return {
        "encoder": encoder.name,
        "encoder_version": encoder.version,
        "dimensions": getattr(encoder, "dimensions", None) if vector is None else len(vector),
        "embedding": vector,
        **others,
    }


def store_new_vectors(
    store: Store, table: Table, encoder: Encoder, keys: Iterable[str], embed: Callable[[list[str]], Keyed]
) -> int:
    """Embeds the keys that the table lacks, and returns how many it stored. A kill loses little work."""
    column, counts = table.key[0], []
    with store.connect() as db:
        query = f"SELECT list({column}) FROM {table.name} WHERE encoder_version = ?"
        known = set(scalar(db, query, encoder.version) or ())

    def commit(batch: Keyed) -> None:
        rows = table.rows(vector_row(encoder, vector, **{column: key}) for key, vector in batch)
        counts.append(store.append(table, rows))

    commit_as_it_goes(embed([key for key in dict.fromkeys(keys) if key not in known]), commit)
    return sum(counts)
