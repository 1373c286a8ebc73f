"""Writes a page, but never over a file of the user's. A home may be a project's own folder."""

import re
from itertools import chain, count
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.runtime.atomic import write_atomically

# How every release's pages begin. A tag with our name would tell a survey's raters whose captions they see.
_OUR_HEAD = re.compile(
    rb"""style-src 'unsafe-inline'; img-src data:; script-src 'sha256-[^']+'">\s+"""
    rb"""<link rel="icon" href="data:,">\s+"""
    rb"""<title>(?:[^<]* \xc2\xb7 Linernotes|Rate playlist captions)</title>"""
)


def is_our_page(file: Path) -> bool:
    """Whether the file is a report or a survey that we wrote."""
    try:
        with file.open("rb") as opened:
            return bool(_OUR_HEAD.search(opened.read(4096)))
    except OSError:
        return False


def place_for(usual: Path) -> Path:
    """The usual file or, if that is the user's, the first of `report-2.html`, `report-3.html`… that isn't."""
    others = (usual.with_stem(f"{usual.stem}-{number}") for number in count(2))
    return next(file for file in chain([usual], others) if not file.exists() or is_our_page(file))


def write_page(file: Path, page: str) -> None:
    if file.exists() and file.stat().st_size and not is_our_page(file):
        raise LinernotesError(f"{file} is not a page that Linernotes wrote: delete it, or name another file")
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, page)
