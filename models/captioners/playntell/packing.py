"""Sequences of unequal length, kept without padding.

Linear layers, which are most of the work, run on the real rows alone. Only attention sees padding,
and a mask hides it there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Packed:
    rows: Tensor  # (real rows, ...), one sequence after the other
    mask: Tensor  # (sequences, longest): True where a row is real

    @classmethod
    def of(cls, sequences: Sequence[Tensor], device: torch.device) -> "Packed":
        lengths = torch.tensor([len(sequence) for sequence in sequences])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        return cls(torch.cat(list(sequences)).to(device), mask.to(device))


def to_heads(rows: Tensor, mask: Tensor, heads: int) -> Tensor:
    """Pads (real rows, width) with zeros into (sequences, heads, longest, width / heads)."""
    padded = rows.new_zeros(*mask.shape, rows.shape[-1])
    padded[mask] = rows
    return padded.unflatten(-1, (heads, -1)).transpose(1, 2)


def from_heads(padded: Tensor, mask: Tensor) -> Tensor:
    return padded.transpose(1, 2)[mask].flatten(1)
