"""A frozen language model with small adapters (LoRA, Hu et al. 2021). It knows tokens, but not text.

Logits are computed only for the tokens that may be written, which are a few thousand of its fifty thousand.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache
from transformers.pytorch_utils import Conv1D

_RANK = 8
_TOP_K = 20


class Adapter(nn.Module):
    def __init__(self, layer: Any) -> None:
        super().__init__()
        inputs, outputs = layer.weight.shape if isinstance(layer, Conv1D) else layer.weight.T.shape
        self.down, self.up = nn.Linear(inputs, _RANK, bias=False), nn.Linear(_RANK, outputs, bias=False)
        nn.init.zeros_(self.up.weight)
        layer.register_forward_hook(lambda _, given, output: output + self.up(self.down(given[0])))


class Writer(nn.Module):
    def __init__(self, language_model: Any) -> None:
        """`language_model` is a transformers decoder without its head, which is its input embedding."""
        super().__init__()
        self.language_model = language_model.requires_grad_(False)
        layers = [layer for layer in language_model.modules() if isinstance(layer, Conv1D | nn.Linear)]
        self.adapters = nn.ModuleList(map(Adapter, layers))

    def sample(
        self,
        prompts: Sequence[Tensor],
        allowed: Sequence[Tensor],
        draws: Tensor,
        temperature: float,
        end: int,
    ) -> list[list[list[int]]]:
        """Samples continuations of each prompt, and returns those that ended in time.

        `draws` is (prompts, continuations, longest), uniform in [0, 1). With its own draws and its own
        allowed tokens, a prompt is continued alike in any batch.
        """
        tokens = torch.cat(list(allowed)).unique()
        banned = ~torch.stack([torch.isin(tokens, own) for own in allowed])
        head, cache = self._embeddings(tokens), DynamicCache()
        real = pad_sequence([torch.ones_like(prompt) for prompt in prompts], True, padding_side="left")
        hidden = self._last_state(pad_sequence(list(prompts), True, padding_side="left"), real, cache)

        rows = torch.arange(len(prompts), device=tokens.device).repeat_interleave(draws.shape[1])
        cache.batch_select_indices(rows)
        hidden, real, draws = hidden[rows], real[rows], draws.flatten(0, 1).to(tokens.device)
        written = tokens.new_empty(len(rows), 0)
        finished: list[list[list[int]]] = [[] for _ in prompts]
        for step in range(draws.shape[1]):
            logits, choices = (
                (hidden @ head.T).masked_fill(banned[rows], -torch.inf).topk(min(_TOP_K, len(tokens)))
            )
            below = (logits / temperature).softmax(dim=-1).cumsum(dim=-1)
            latest = tokens[
                choices.gather(1, torch.searchsorted(below, draws[:, step, None] * below[:, -1:]))
            ]
            going = latest[:, 0] != end
            for row, continuation in zip(rows[~going].tolist(), written[~going].tolist(), strict=True):
                finished[row].append(continuation)
            if not going.any():
                break
            if not going.all():
                cache.batch_select_indices(going.nonzero()[:, 0])
            rows, draws, written = rows[going], draws[going], torch.cat([written, latest], dim=1)[going]
            real = nn.functional.pad(real[going], (0, 1), value=1)
            hidden = self._last_state(written[:, -1:], real, cache)
        return finished

    def _last_state(self, fed: Tensor, real: Tensor, cache: Any) -> Tensor:
        positions = (real.cumsum(dim=1) - 1).clamp(min=0)[:, -fed.shape[1] :]
        output = self.language_model(
            fed, attention_mask=real, position_ids=positions, cache=cache, use_cache=True
        )
        return output.last_hidden_state[:, -1]

    def _embeddings(self, tokens: Tensor) -> Tensor:
        return self.language_model.get_input_embeddings().weight[tokens]
