"""Captions as GPT-2 tokens: lower-case words without punctuation, as in the paper."""

from collections.abc import Sequence
from typing import Any

from linernotes.features.text.captions import Caption, caption_words


class Vocabulary:
    """Turns captions into GPT-2's tokens and back.

    The start token stands for `<title>` and a line break for `<description>`. GPT-2 knows both as the start
    of a text and the end of a heading, so no embedding starts untrained.
    """

    def __init__(self, tokenizer: Any, max_tokens: int) -> None:
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self.start: int = tokenizer.eos_token_id
        self.end: int = tokenizer.eos_token_id
        [self.separator] = self._encode("\n")

    def encode(self, caption: Caption) -> list[int]:
        title, description = (
            self._encode("".join(f" {word}" for word in caption_words(part)))
            for part in (caption.title, caption.description)
        )
        body = [*title[: self.max_tokens // 2], self.separator, *description]
        return [self.start, *body[: self.max_tokens - 1], self.end]

    def decode(self, tokens: Sequence[int]) -> Caption:
        title, _, description = self.tokenizer.decode(tokens, skip_special_tokens=True).partition("\n")
        return Caption(" ".join(caption_words(title)), " ".join(caption_words(description)))

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)
