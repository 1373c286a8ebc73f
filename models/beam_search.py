"""Beam search over a batch of playlists. It knows tokens, but not text."""

import torch
from torch import Tensor

from models.packing import Packed
from models.playntell import Cache, Memory, PlayNTell
from models.vocabulary import Vocabulary


def beam_search(
    network: PlayNTell,
    memory: Memory,
    playlists: int,
    vocabulary: Vocabulary,
    width: int,
    cached: bool = True,
) -> list[list[int]]:
    """The likeliest caption of each playlist, by the sum of its tokens' log-probabilities.

    `cached=False` is the plain path that tests hold the cached one to.
    """
    device = network.gpt2.wte.weight.device
    cache = Cache() if cached else None
    active = torch.arange(playlists, device=device)
    tokens = torch.full((playlists, 1, 1), vocabulary.start, device=device)  # (active, beams, length)
    scores = torch.zeros(playlists, 1, device=device)  # (active, beams)
    best_scores = torch.full((playlists,), -torch.inf, device=device)
    best: list[list[int]] = [[] for _ in range(playlists)]

    for step in range(1, vocabulary.max_tokens + 1):
        beams = tokens.shape[1]
        steps = _next_log_probabilities(network, tokens.flatten(0, 1), memory, cache)
        totals = scores[..., None] + steps.unflatten(0, (-1, beams))  # (active, beams, vocabulary)

        # A caption is a title, one separator and a description, and neither part is empty.
        in_description = (tokens == vocabulary.separator).any(dim=-1)
        totals[..., vocabulary.separator].masked_fill_(in_description | (step == 1), -torch.inf)
        if step < vocabulary.max_tokens:
            may_end = in_description & (tokens[..., -1] != vocabulary.separator)
            # As in any beam search, an ending counts only if it is among the best continuations.
            may_end &= totals[..., vocabulary.end] >= totals.flatten(1).topk(width).values[:, -1:]
            totals[..., vocabulary.end].masked_fill_(~may_end, -torch.inf)

        ended_scores, ended_beams = totals[..., vocabulary.end].max(dim=1)
        for row in (ended_scores > best_scores[active]).nonzero()[:, 0].tolist():
            best_scores[active[row]] = ended_scores[row]
            best[int(active[row])] = tokens[row, ended_beams[row], 1:].tolist()

        totals[..., vocabulary.end] = -torch.inf
        scores, choices = totals.flatten(1).topk(width)
        parents, words = choices // totals.shape[-1], choices % totals.shape[-1]
        # Scores only fall, so a playlist is done once no beam is ahead of its best ending.
        going = (scores[:, 0] > best_scores[active]).nonzero()[:, 0]
        if not len(going):
            break
        if len(going) < len(active):
            memory = [{name: modality[going] for name, modality in block.items()} for block in memory]
        active, scores, parents = active[going], scores[going], parents[going]
        tokens = torch.cat([tokens[going[:, None], parents], words[going, :, None]], dim=-1)
        if cache is not None:
            cache.keep((going[:, None] * beams + parents).flatten())
    return best


def _next_log_probabilities(
    network: PlayNTell, tokens: Tensor, memory: Memory, cache: Cache | None
) -> Tensor:
    fed = tokens if cache is None else tokens[:, -1:]
    hidden = network(Packed(fed.flatten(), torch.ones_like(fed, dtype=torch.bool)), memory, cache)
    return network.logits(hidden.unflatten(0, fed.shape)[:, -1]).log_softmax(dim=-1)
