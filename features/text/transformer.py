"""Runs a pretrained text encoder over many texts. MiniLM's tags, BERT's captions and BERTScore all use it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from linernotes.runtime.downloads import load_pretrained
from linernotes.runtime.hardware import pick_device

_TOKENS_PER_BATCH = 1024


@dataclass(frozen=True)
class Encoded:
    text: str
    tokens: list[int]
    states: np.ndarray  # (tokens, width), of the last layer


class Transformer:
    def __init__(self, model: str, max_tokens: int, layers: int | None = None, device: str = "cpu") -> None:
        """Loads a pretrained model. With `layers`, the network ends after that many."""
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        config = load_pretrained(AutoConfig, model, **({"num_hidden_layers": layers} if layers else {}))
        self._tokenizer = load_pretrained(AutoTokenizer, model)
        self._network = load_pretrained(AutoModel, model, config=config).to(pick_device(device))
        positions = getattr(config, "max_position_embeddings", max_tokens)
        self._longest = min(max_tokens, positions, self._tokenizer.model_max_length)

    def encode(self, texts: Sequence[str]) -> Iterator[Encoded]:
        """Yields each text's tokens and hidden states.

        The longest come first, so that a batch needs hardly any padding. A "[SEP]" in a text stays text.
        """
        import torch

        tokens = self._tokenizer(
            list(texts), truncation=True, max_length=self._longest, split_special_tokens=True
        )
        waiting = sorted(zip(tokens["input_ids"], texts, strict=True), key=lambda pair: len(pair[0]))
        while waiting:
            count = min(len(waiting), _TOKENS_PER_BATCH // max(1, len(waiting[-1][0])))
            batch = [waiting.pop() for _ in range(count)]
            padded = self._tokenizer.pad({"input_ids": [ids for ids, _ in batch]}, return_tensors="pt")
            with torch.inference_mode():
                states = (
                    self._network(**padded.to(self._network.device)).last_hidden_state.float().cpu().numpy()
                )
            yield from (
                Encoded(text, ids, rows[: len(ids)]) for (ids, text), rows in zip(batch, states, strict=True)
            )
