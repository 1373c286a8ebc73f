"""Stable splits: the split of a playlist without copies follows from its id alone."""

import hashlib


def draw_of(playlist_id: str, seed: int) -> float:
    """A number in [0, 1) that is uniform, and fixed by the id and the seed."""
    hashed = hashlib.sha256(f"{seed}:{playlist_id}".encode()).digest()
    return int.from_bytes(hashed[:8], "big") / 2**64


def split_of(playlist_id: str, seed: int, validation_share: float, test_share: float) -> str:
    draw = draw_of(playlist_id, seed)
    if draw < test_share:
        return "test"
    return "validation" if draw < test_share + validation_share else "train"
