"""The small files under `models/` that say which run is current."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from linernotes.runtime.atomic import write_atomically

RUN_ID = re.compile(r"[0-9a-f]{16}")
CURRENT, PINNED, _HELD_BACK = "current", "pinned", "held_back"


@dataclass(frozen=True)
class HeldBack:
    """The newest run, which did not take the place of the current one."""

    run_id: str
    reason: str


@dataclass(frozen=True)
class Pointers:
    root: Path
    """The home."""

    @property
    def folder(self) -> Path:
        return self.root / "models"

    def read(self, name: str) -> str:
        """The run id in a pointer's file. It is empty without a file, and `unreadable` for other text."""
        text = self._text(name)
        return "" if text is None else text.strip() if RUN_ID.fullmatch(text.strip()) else "unreadable"

    @property
    def pinned(self) -> str:
        return self.read(PINNED)

    @property
    def current(self) -> str:
        return self.pinned or self.read(CURRENT)

    @property
    def held_back(self) -> HeldBack | None:
        lines = (self._text(_HELD_BACK) or "").split("\n")
        return HeldBack(lines[0], lines[2]) if len(lines) == 3 and lines[1] == self.current else None

    def make_current(self, run_id: str) -> None:
        write_atomically(self.folder / CURRENT, run_id)
        (self.folder / _HELD_BACK).unlink(missing_ok=True)

    def hold_back(self, run_id: str, reason: str) -> None:
        write_atomically(self.folder / CURRENT, self.current)
        write_atomically(self.folder / _HELD_BACK, f"{run_id}\n{self.current}\n{reason}")

    def pin(self, run_id: str) -> None:
        write_atomically(self.folder / PINNED, run_id)
        self.make_current(run_id)

    def unpin(self) -> None:
        """Removes the pin. The run stays current until another is trained."""
        if RUN_ID.fullmatch(self.pinned):
            self.make_current(self.pinned)
        (self.folder / PINNED).unlink(missing_ok=True)

    def forget(self, run_ids: Collection[str]) -> None:
        """Removes the pointers that name one of these runs."""
        for name in (_HELD_BACK, PINNED, CURRENT):
            if any(run_id in (self._text(name) or "") for run_id in run_ids):
                (self.folder / name).unlink()

    def _text(self, name: str) -> str | None:
        try:
            return (self.folder / name).read_text("utf-8", "replace")
        except FileNotFoundError:
            return None
