"""The row in which a vector is stored, with the name and version of its encoder."""

from typing import Any, Protocol

import numpy as np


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
