"""Progress bars, on standard error."""

import sys

from tqdm import tqdm


def progress(description: str, total: int | None, unit: str, leave: bool = True) -> tqdm:
    """Quick work shows nothing. In a log file, a bar is redrawn only now and then."""
    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(
        desc=description, total=total, unit=f" {unit}", delay=1, mininterval=interval, miniters=1, leave=leave
    )
