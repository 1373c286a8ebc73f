"""Beam search over a batch of playlists. It knows tokens, but neither text nor the network."""

from typing import Protocol

import torch
from torch import Tensor


class SpecialTokens(Protocol):
    start: int
    separator: int
    end: int
    max_tokens: int


class Decoding(Protocol):
    """A network at work on a batch. It starts with one sequence per playlist."""

    def next_log_probabilities(self, tokens: Tensor) -> Tensor:
        """The next token's log-probabilities, (sequences, vocabulary), for tokens of (sequences, length)."""

    def keep(self, playlists: Tensor, sequences: Tensor) -> None:
        """Goes on with these of its playlists, and these of its sequences, some more than once."""


def beam_search(
    decoding: Decoding,
    playlists: int,
    vocabulary: SpecialTokens,
    width: int,
    device: torch.device,
    count: int = 1,
) -> list[list[list[int]]]:
    """The `count` likeliest captions of each playlist, by the sum of their tokens' log-probabilities."""
    width = max(width, count)
    active = torch.arange(playlists, device=device)
    tokens = torch.full((playlists, 1, 1), vocabulary.start, device=device)  # (active, beams, length)
    scores = torch.zeros(playlists, 1, device=device)  # (active, beams)
    to_beat = torch.full((playlists,), -torch.inf, device=device)
    best: list[list[tuple[float, list[int]]]] = [[] for _ in range(playlists)]

    for step in range(1, vocabulary.max_tokens + 1):
        beams = tokens.shape[1]
        steps = decoding.next_log_probabilities(tokens.flatten(0, 1))
        totals = scores[..., None] + steps.unflatten(0, (-1, beams))  # (active, beams, vocabulary)
        width_now = min(width, totals[0].numel())

        # A caption is a title, one separator and a description, and neither part is empty.
        in_description = (tokens == vocabulary.separator).any(dim=-1)
        totals[..., vocabulary.separator].masked_fill_(in_description | (step == 1), -torch.inf)
        if step < vocabulary.max_tokens:
            may_end = in_description & (tokens[..., -1] != vocabulary.separator)
            # As in any beam search, an ending counts only if it is among the best continuations.
            may_end &= totals[..., vocabulary.end] >= totals.flatten(1).topk(width_now).values[:, -1:]
            totals[..., vocabulary.end].masked_fill_(~may_end, -torch.inf)

        for row, beam in (totals[..., vocabulary.end] > to_beat[active, None]).nonzero().tolist():
            playlist = int(active[row])
            ending = (float(totals[row, beam, vocabulary.end]), tokens[row, beam, 1:].tolist())
            best[playlist] = sorted([*best[playlist], ending], reverse=True)[:count]
            if len(best[playlist]) == count:
                to_beat[playlist] = best[playlist][-1][0]

        totals[..., vocabulary.end] = -torch.inf
        scores, choices = totals.flatten(1).topk(width_now)
        parents, words = choices // totals.shape[-1], choices % totals.shape[-1]
        # Scores only fall, so a playlist is done once no beam is ahead of its endings.
        going = (scores[:, 0] > to_beat[active]).nonzero()[:, 0]
        if not len(going):
            break
        active, scores, parents = active[going], scores[going], parents[going]
        tokens = torch.cat([tokens[going[:, None], parents], words[going, :, None]], dim=-1)
        decoding.keep(going, (going[:, None] * beams + parents).flatten())
    return [[found for _, found in endings] for endings in best]
