"""Stable splits: a playlist's split follows from its id, whatever else is in the home."""

import hashlib


def split_of(playlist_id: str, seed: int, validation_share: float, test_share: float) -> str:
    hashed = hashlib.sha256(f"{seed}:{playlist_id}".encode()).digest()
    draw = int.from_bytes(hashed[:8], "big") / 2**64
    if draw < test_share:
        return "test"
    return "validation" if draw < test_share + validation_share else "train"
