"""Progress bars, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from linernotes.runtime.terminal import printable

_open_bars: dict[int, tqdm] = {}


@contextmanager
def progress(description: str, total: int | None, unit: str, leave: bool = True) -> Iterator[tqdm]:
    """A bar for the work in the block. Quick work shows nothing, and a log file gets few redraws."""
    interval = 0.2 if sys.stderr.isatty() else 15
    with tqdm(
        desc=printable(description),
        total=total,
        unit=f" {unit}",
        delay=1,
        mininterval=interval,
        miniters=1,
        leave=leave,
    ) as bar:
        _open_bars[id(bar)] = bar
        try:
            yield bar
        finally:
            del _open_bars[id(bar)]


def progress_in_words() -> list[str]:
    """What each open bar shows, for a log that cannot draw one."""
    return [
        f"{bar.desc}: {bar.n:,}"
        + (f" of {bar.total:,}" if bar.total else "")
        + bar.unit
        + (f" ({bar.postfix})" if bar.postfix else "")
        for bar in list(_open_bars.values())
    ]
