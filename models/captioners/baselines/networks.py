"""The baselines that learn from scratch.

Each has `encode`, which gives a state, and `decode`, which takes tokens and a state and gives logits and
the next state. Every tensor of a state has a row per sequence, so that a beam search can reorder them.

Shapes: S sequences, L tokens, T tracks, D width, H heads.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

State = list[Tensor]

PADDING, UNKNOWN_TRACK = 0, 1
_DROPOUT = 0.1


class MusCaps(nn.Module):
    """Manco et al. 2021: an LSTM over the audio vector joined to each word, then an LSTM decoder."""

    centre: Tensor
    spread: Tensor

    def __init__(self, dimensions: int, words: int, width: int = 256) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(dimensions))
        self.register_buffer("spread", torch.ones(()))
        self.words = nn.Embedding(words, width)
        self.encoder = nn.LSTM(dimensions + width, width, batch_first=True)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.output = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(width, words))

    def standardise_to(self, vectors: Tensor) -> None:
        self.centre.copy_(vectors.nanmean(dim=0))
        self.spread.copy_((vectors - self.centre).square().nanmean().sqrt().clamp(min=1e-4))

    def encode(self, vectors: Tensor) -> State:
        zeros = vectors.new_zeros(len(vectors), self.decoder.hidden_size)
        return [((vectors - self.centre) / self.spread).nan_to_num(0), zeros, zeros, zeros, zeros]

    def decode(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        vectors, *cells = state
        cells = [cell[None] for cell in cells]
        joined = torch.cat([vectors[:, None].expand(-1, tokens.shape[1], -1), self.words(tokens)], dim=-1)
        encoded, first = self.encoder(joined, cells[:2])
        decoded, second = self.decoder(encoded, cells[2:])
        return self.output(decoded), [vectors, *(cell[0] for cell in (*first, *second))]


class DohRnn(nn.Module):
    """Doh et al. 2021: track ids to words, by a two-way GRU and a GRU with attention."""

    def __init__(self, tracks: int, words: int, width: int = 128) -> None:
        super().__init__()
        self.tracks, self.words = nn.Embedding(tracks, width), nn.Embedding(words, width)
        self.forwards, self.backwards = (nn.GRU(width, width, batch_first=True) for _ in range(2))
        self.decoder = nn.GRU(width, 2 * width, batch_first=True)
        self.output = nn.Sequential(
            nn.Linear(4 * width, 2 * width), nn.Tanh(), nn.Dropout(_DROPOUT), nn.Linear(2 * width, words)
        )

    def encode(self, tracks: Tensor) -> State:
        real = tracks != PADDING  # (S, T)
        lengths, rows = real.sum(dim=1), torch.arange(len(tracks), device=tracks.device)
        # Two GRUs over right-padded rows are several times faster on a CPU than one over packed rows.
        mirrored = (lengths[:, None] - 1 - torch.arange(tracks.shape[1], device=tracks.device)).clamp(min=0)
        ahead, _ = self.forwards(self.tracks(tracks))
        behind, _ = self.backwards(self.tracks(tracks.gather(1, mirrored)))
        memory = torch.cat([ahead, behind[rows[:, None], mirrored]], dim=-1)
        return [memory, real, torch.cat([ahead, behind], dim=-1)[rows, lengths - 1]]

    def decode(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        memory, real, hidden = state
        decoded, hidden = self.decoder(self.words(tokens), hidden[None])
        attended = scaled_dot_product_attention(decoded, memory, memory, real[:, None])
        return self.output(torch.cat([decoded, attended], dim=-1)), [memory, real, hidden[0]]


class _Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.dropout, self.norm = nn.Dropout(_DROPOUT), nn.LayerNorm(width)

    def forward(self, x: Tensor, keys_values: Tensor, visible: Tensor) -> Tensor:
        queries, keys, values = (
            rows.unflatten(-1, (self.heads, -1)).transpose(1, 2)  # (S, H, length, D / H)
            for rows in (self.query(x), *keys_values.chunk(2, dim=-1))
        )
        mixed = scaled_dot_product_attention(queries, keys, values, visible).transpose(1, 2).flatten(2)
        return self.norm(x + self.dropout(self.output(mixed)))


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, sees_tracks: bool) -> None:
        super().__init__()
        self.itself = _Attention(width, heads)
        if sees_tracks:
            self.tracks = _Attention(width, heads)
        self.mlp = nn.Sequential(
            nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width), nn.Dropout(_DROPOUT)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(x + self.mlp(x))


class DohTransformer(nn.Module):
    """Doh et al. 2021: the same by a transformer, whose encoder has no positions."""

    def __init__(self, tracks: int, words: int, longest: int, width: int = 128, depth: int = 3) -> None:
        super().__init__()
        self.tracks, self.words = nn.Embedding(tracks, width), nn.Embedding(words, width)
        self.positions = nn.Embedding(longest, width)
        self._encoder = [_Layer(width, 4, sees_tracks=False) for _ in range(depth)]
        self._decoder = [_Layer(width, 4, sees_tracks=True) for _ in range(depth)]
        self.layers = nn.ModuleList(self._encoder + self._decoder)
        self.output = nn.Linear(width, words)

    def encode(self, tracks: Tensor) -> State:
        real, x = (tracks != PADDING)[:, None, None], self.tracks(tracks)
        for layer in self._encoder:
            x = layer(layer.itself(x, layer.itself.key_value(x), real))
        memories = [layer.tracks.key_value(x) for layer in self._decoder]
        return [real, *memories, *(memory[:, :0] for memory in memories)]

    def decode(self, tokens: Tensor, state: State) -> tuple[Tensor, State]:
        real, memories, pasts = state[0], state[1 : -len(self._decoder)], state[-len(self._decoder) :]
        positions = torch.arange(pasts[0].shape[1] + tokens.shape[1], device=tokens.device)
        new = positions[-tokens.shape[1] :]
        x = self.words(tokens) + self.positions(new)
        for index, layer in enumerate(self._decoder):
            pasts[index] = torch.cat([pasts[index], layer.itself.key_value(x)], dim=1)
            x = layer.itself(x, pasts[index], positions <= new[:, None])
            x = layer(layer.tracks(x, memories[index], real))
        return self.output(x), [real, *memories, *pasts]
