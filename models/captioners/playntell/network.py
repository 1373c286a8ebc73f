"""PlayNTell (Gabbolini, Hennequin and Epure 2022): GPT-2 that attends to audio, tags and artists.

It differs from GPT-2 in that each block, between self-attention and the feed-forward layer,
- attends to each modality with that modality's own weights, and sums the results;
- mixes that sum into its state through the SRAU gate.

It differs from the authors' code in that
- padding is never attended to, and a playlist may lack any modality;
- the modalities' keys and values are computed once per playlist, not once per word;
- inputs are centred and scaled, and the gate starts mostly on GPT-2's side, which the paper leaves open.

Shapes: B playlists, S sequences (B, or B × beams), L tokens, N real tokens, M rows of a modality,
D width, H heads.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, scaled_dot_product_attention

from linernotes.models.captioners.playntell.packing import Packed, from_heads, to_heads

_DROPOUT = 0.1
_OPEN_GATE, _SHUT_GATE = 0.0, 4.0  # logits: alpha is 0.5 and 0.98


@dataclass(frozen=True)
class Attended:
    """The keys, values and mask through which one block attends to one modality."""

    keys: Tensor  # (B, H, M, D / H)
    values: Tensor  # (B, H, M, D / H)
    mask: Tensor  # (B, M)

    def __getitem__(self, playlists: Tensor) -> "Attended":
        return Attended(self.keys[playlists], self.values[playlists], self.mask[playlists])


Memory = list[dict[str, Attended]]  # per block, per modality


@dataclass
class Cache:
    """Each block's self-attention keys and values for the tokens so far: (S, H, L, D / H)."""

    blocks: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)

    @property
    def length(self) -> int:
        return self.blocks[0][0].shape[2] if self.blocks else 0

    def extend(self, block: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        if block in self.blocks:
            old_keys, old_values = self.blocks[block]
            keys, values = torch.cat([old_keys, keys], dim=2), torch.cat([old_values, values], dim=2)
        self.blocks[block] = keys, values
        return keys, values

    def keep(self, sequences: Tensor) -> None:
        self.blocks = {block: (k[sequences], v[sequences]) for block, (k, v) in self.blocks.items()}


class Branch(nn.Module):
    """The encoder of one modality. It has no positions, so a modality is a set."""

    centre: Tensor
    spread: Tensor

    def __init__(self, dimensions: int, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(dimensions))
        self.register_buffer("spread", torch.ones(()))
        self.layers = nn.Sequential(
            nn.Linear(dimensions, width), nn.GELU(), nn.Dropout(_DROPOUT), nn.LayerNorm(width)
        )

    def standardise_to(self, vectors: Tensor) -> None:
        """Sets the centre and spread of the inputs. Raw audio vectors are all nearly parallel."""
        self.centre.copy_(vectors.mean(dim=0))
        spread = (vectors - self.centre).square().mean().sqrt()
        self.spread.fill_(float(spread) if spread > 1e-4 else 1.0)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.layers((vectors - self.centre) / self.spread)


class CrossAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def prepare(self, encoded: Tensor, mask: Tensor) -> Attended:
        keys, values = (to_heads(half, mask, self.heads) for half in self.key_value(encoded).chunk(2, dim=-1))
        return Attended(keys, values, mask)

    def forward(self, states: Tensor, mask: Tensor, modality: Attended) -> Tensor:
        mask = mask.reshape(len(modality.mask), -1)  # a playlist's beams share its keys: (B, beams × L)
        present = modality.mask.any(dim=1, keepdim=True)  # (B, 1)
        if modality.mask.shape[1] == 1:  # as for artists: one row takes all attention, whatever the query
            answers = self.output(modality.values.flatten(1)) * present  # (B, D)
            return dropout(answers[mask.nonzero()[:, 0]], _DROPOUT, self.training)
        # A softmax over nothing is NaN, so a playlist without this modality sees padding, and gets zero.
        visible = (modality.mask | ~present)[:, None, None, :]
        queries = to_heads(self.query(states), mask, self.heads)
        mixed = scaled_dot_product_attention(
            queries, modality.keys, modality.values, visible, _DROPOUT if self.training else 0.0
        )
        return self.output(from_heads(mixed, mask)) * present.expand_as(mask)[mask][:, None]  # (N, D)


class Fusion(nn.Module):
    """What PlayNTell adds to one GPT-2 block."""

    def __init__(self, config: Any, modalities: list[str], threshold: float, block: int) -> None:
        super().__init__()
        width = config.n_embd
        self.threshold = threshold
        self.norm = nn.LayerNorm(width)
        self.attention = nn.ModuleDict({name: CrossAttention(width, config.n_head) for name in modalities})
        self.gate = nn.Linear(2 * width, width)
        # A random gate would scramble GPT-2's state in every block. Each channel opens in one block.
        nn.init.zeros_(self.gate.weight)
        nn.init.constant_(self.gate.bias, _SHUT_GATE)
        nn.init.constant_(self.gate.bias[block :: config.n_layer], _OPEN_GATE)

    def forward(self, a: Tensor, mask: Tensor, memory: Mapping[str, Attended]) -> Tensor:
        normed = self.norm(a)
        c = torch.zeros_like(a)
        for name, modality in memory.items():
            c = c + self.attention[name](normed, mask, modality)
        alpha = torch.sigmoid(self.gate(torch.cat([a, c], dim=-1)))
        return alpha * (alpha > self.threshold) * a + (1 - alpha) * (alpha < 1 - self.threshold) * c


class PlayNTell(nn.Module):
    def __init__(self, gpt2: Any, dimensions: Mapping[str, int], gate_threshold: float) -> None:
        """`gpt2` is a transformers `GPT2Model`; `dimensions` has the vector length of each modality."""
        super().__init__()
        config = gpt2.config
        self.gpt2 = gpt2
        self.branches = nn.ModuleDict(
            {name: Branch(size, config.n_embd) for name, size in dimensions.items()}
        )
        self.fusions = nn.ModuleList(
            Fusion(config, list(dimensions), gate_threshold, block) for block in range(config.n_layer)
        )

    def encode(self, modalities: Mapping[str, Packed]) -> Memory:
        encoded = {name: self.branches[name](given.rows) for name, given in modalities.items()}
        fusions: Any = self.fusions
        return [
            {
                name: fusion.attention[name].prepare(rows, modalities[name].mask)
                for name, rows in encoded.items()
            }
            for fusion in fusions
        ]

    def forward(self, tokens: Packed, memory: Memory | None, cache: Cache | None = None) -> Tensor:
        """The last hidden state of each real token: (N, D). Without a memory, this is GPT-2.

        With a cache that holds earlier tokens, `tokens` has the next one of each sequence.
        """
        mask = tokens.mask  # (S, L)
        positions = mask.nonzero()[:, 1] + (cache.length if cache else 0)
        x = self.gpt2.drop(self.gpt2.wte(tokens.rows) + self.gpt2.wpe(positions))
        for index, block in enumerate(self.gpt2.h):
            a = x + self._self_attention(index, block.ln_1(x), mask, cache)
            if memory is not None:
                a = self.fusions[index](a, mask, memory[index])
            x = a + block.mlp(block.ln_2(a))
        return self.gpt2.ln_f(x)

    def logits(self, hidden: Tensor) -> Tensor:
        return nn.functional.linear(hidden, self.gpt2.wte.weight)

    def _self_attention(self, index: int, x: Tensor, mask: Tensor, cache: Cache | None) -> Tensor:
        layer = self.gpt2.h[index].attn
        queries, keys, values = (to_heads(t, mask, layer.num_heads) for t in layer.c_attn(x).chunk(3, dim=-1))
        if cache is not None:
            keys, values = cache.extend(index, keys, values)
        # Padding is on the right, where the causal mask already hides it.
        dropped = layer.attn_dropout.p if self.training else 0.0
        mixed = scaled_dot_product_attention(
            queries, keys, values, None, dropped, is_causal=mask.shape[1] > 1
        )
        return layer.resid_dropout(layer.c_proj(from_heads(mixed, mask)))
