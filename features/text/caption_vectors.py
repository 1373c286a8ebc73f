"""Captions as vectors: BERT's last hidden state at [CLS], computed once per distinct text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from linernotes.features.vectors.rows import vector_row
from linernotes.runtime.digest import digest
from linernotes.runtime.downloads import load_pretrained
from linernotes.runtime.progress import progress
from linernotes.runtime.threads import commit_as_it_goes
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import TEXT_EMBEDDINGS

BERT = "google-bert/bert-base-uncased"
_MAX_TOKENS = 512
_TOKENS_PER_BATCH = 1024


class TextEncoder:
    def __init__(self, name: str = BERT) -> None:
        self.name = name
        files = sorted(Path(name).iterdir()) if Path(name).is_dir() else []
        stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        self.version = f"{Path(name).name}@{digest(name, stamps, 'cls', _MAX_TOKENS, 'float32', length=8)}"

    def embed(self, texts: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
        """The longest first, so that a batch needs hardly any padding."""
        if not texts:
            return
        import torch
        from transformers import AutoModel, AutoTokenizer

        tokenizer, network = load_pretrained(AutoTokenizer, self.name), load_pretrained(AutoModel, self.name)
        longest = min(_MAX_TOKENS, network.config.max_position_embeddings, tokenizer.model_max_length)
        tokens = tokenizer(list(texts), truncation=True, max_length=longest, split_special_tokens=True)
        waiting = sorted(zip(tokens["input_ids"], texts, strict=True), key=lambda pair: len(pair[0]))
        with progress("Embedding captions", sum(map(len, tokens["input_ids"])), "tokens") as bar:
            while waiting:
                count = min(len(waiting), _TOKENS_PER_BATCH // len(waiting[-1][0]))
                ids, batch = zip(*(waiting.pop() for _ in range(count)), strict=True)
                with torch.inference_mode():
                    padded = tokenizer.pad({"input_ids": list(ids)}, return_tensors="pt")
                    vectors = network(**padded).last_hidden_state[:, 0].float().numpy().copy()
                yield from zip(batch, vectors, strict=True)
                bar.update(sum(map(len, ids)))


def embed_new_texts(store: Store, encoder: TextEncoder, texts: Sequence[str]) -> int:
    """Returns how many were new. A kill loses at most half a minute's work."""
    with store.connect() as db:
        new = scalar(
            db,
            """SELECT coalesce(list(text ORDER BY text), []) FROM (
                SELECT unnest(?::VARCHAR[]) AS text
                EXCEPT SELECT text FROM text_embeddings WHERE encoder_version = ?)""",
            list(texts),
            encoder.version,
        )

    def commit(batch: list[tuple[str, np.ndarray]]) -> None:
        store.append(TEXT_EMBEDDINGS, TEXT_EMBEDDINGS.rows(vector_row(encoder, v, text=t) for t, v in batch))

    commit_as_it_goes(encoder.embed(new), commit)
    return len(new)
