"""What this machine can compute on."""

import os
from typing import TYPE_CHECKING

from linernotes.errors import LinernotesError

if TYPE_CHECKING:
    import torch


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def pick_device(name: str) -> "torch.device":
    import torch

    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name in ("cuda", "mps") and not getattr(torch, name).is_available():
        raise LinernotesError(f'`device` in the settings is "{name}", but torch finds no such device')
    return torch.device(name)


def has_bfloat16(device: "torch.device") -> bool:
    """Whether the device has bfloat16 in hardware. Torch's emulation is far slower than float32."""
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
