"""What training writes to a model's folder: the best weights, and the state that resumes it."""

import logging
import zlib
from collections.abc import Iterable
from pathlib import Path

import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from linernotes.models.captioners.stored_files import RESUME_FILE, WEIGHTS_FILE
from linernotes.models.training.records import Epoch, History
from linernotes.runtime.atomic import replacing

log = logging.getLogger("linernotes")


class Checkpoints:
    def __init__(self, folder: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        self._folder, self._network, self._optimizer = folder, network, optimizer
        for leftover in folder.glob(".*"):  # half-written by a killed run
            leftover.unlink()

    def save_state(self, history: History) -> None:
        tensors = {f"network/{name}": tensor for name, tensor in self._network.state_dict().items()}
        for index, moments in self._optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in moments.items()}
        _write(self._folder / RESUME_FILE, tensors, history)

    def restore(self) -> tuple[History, Epoch | None]:
        """Resumes, or else starts anew. The best epoch may be later than the state that resumes."""
        saved = [file for file in (self._folder / RESUME_FILE, self._folder / WEIGHTS_FILE) if file.exists()]
        records = {file.name: record for file in saved if (record := _record_if_intact(file))}
        if is_damaged := len(records) < len(saved):
            log.warning("A checkpoint in %s is damaged, so training starts again", self._folder)
        if is_damaged or RESUME_FILE not in records:
            for file in saved:
                file.unlink()
            return History(), None
        weights: dict[str, Tensor] = {}
        moments: dict[int, dict[str, Tensor]] = {}
        for key, tensor in load_file(self._folder / RESUME_FILE).items():
            owner, *path = key.split("/")
            if owner == "network":
                weights[path[0]] = tensor
            else:
                moments.setdefault(int(path[0]), {})[path[1]] = tensor.clone()
        self._network.load_state_dict(weights)
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        best = Epoch.model_validate_json(records[WEIGHTS_FILE]) if WEIGHTS_FILE in records else None
        return History.model_validate_json(records[RESUME_FILE]), best


def save_best(folder: Path, network: nn.Module, epoch: Epoch) -> None:
    _write(folder / WEIGHTS_FILE, network.state_dict(), epoch)


def _write(path: Path, tensors: dict[str, Tensor], record: BaseModel) -> None:
    text = record.model_dump_json()
    with replacing(path) as scratch:
        save_file(tensors, scratch, metadata={"record": text, "checksum": _checksum(text, tensors.items())})


def _record_if_intact(path: Path) -> str | None:
    try:
        with safe_open(path, "pt") as file:
            noted = file.metadata() or {}
            tensors = ((name, file.get_tensor(name)) for name in file.keys())  # noqa: SIM118 - it is no dict
            record = noted.get("record", "")
            return record if noted.get("checksum") == _checksum(record, tensors) else None
    except SafetensorError:
        return None


def _checksum(record: str, tensors: Iterable[tuple[str, Tensor]]) -> str:
    """A checksum of the record and tensors. It is a sum, since a file gives them back in another order."""
    total = zlib.crc32(record.encode())
    for name, tensor in tensors:
        content = tensor.cpu().reshape(-1).view(torch.uint8).numpy()
        total += zlib.crc32(content.data, zlib.crc32(f"{name} {tensor.dtype}".encode()))
    return str(total)
