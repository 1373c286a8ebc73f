"""Reads the lines of a text file, gzipped or not, within limits."""

import gzip
import io
import logging
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, cast

import chardet

from linernotes.errors import LinernotesError

STANDARD_INPUT = Path("-")
MAX_FILE_CHARACTERS = 4 * 2**30
MAX_DOCUMENT_CHARACTERS = 256 * 2**20
MAX_LINE_CHARACTERS = 32 * 2**20
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BYTES_THAT_TELL = 4 * 2**20

log = logging.getLogger("linernotes")


class BadValue(LinernotesError):
    """Something wrong in a file, raised where the file and line are not known."""


@contextmanager
def at_line(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except BadValue as error:
        raise LinernotesError(f"{path}, line {line}: {error}") from error


def plain_suffix(path: Path) -> str:
    return ".txt" if path == STANDARD_INPUT else Path(path.name.lower().removesuffix(".gz")).suffix


def open_bytes(path: Path) -> BinaryIO:
    """Opens a file or standard input as bytes, and unpacks it if its name ends in `.gz`."""
    if path == STANDARD_INPUT:
        return io.BytesIO(_all_of(sys.stdin.buffer))
    if path.stat().st_size > MAX_FILE_CHARACTERS:
        raise too_large(path)
    return cast(BinaryIO, gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


@lru_cache(maxsize=1)
def _all_of(stream: BinaryIO) -> bytes:
    """Keeps standard input, which is read more than once."""
    return _document(STANDARD_INPUT, stream)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise LinernotesError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def read_lines(path: Path) -> Iterator[str]:
    """Yields a text file's lines, with their ends.

    Limits count what is unpacked, so a gzip bomb is stopped too.
    """
    number = size = 0
    with reading(path), _open_text(path) as file:
        try:
            while line := file.readline(MAX_LINE_CHARACTERS + 1):
                number, size = number + 1, size + len(line)
                if len(line) > MAX_LINE_CHARACTERS:
                    raise LinernotesError(
                        f"{path}, line {number}: longer than {MAX_LINE_CHARACTERS >> 20} MiB"
                    )
                if size > MAX_FILE_CHARACTERS:
                    raise too_large(path)
                line.encode()
                yield line.removeprefix("\ufeff")  # files that were joined have a mark each
        except UnicodeError as error:
            raise LinernotesError(f"{path}, line {number}: not UTF-8 text. Save the file as UTF-8") from error


def _open_text(path: Path) -> io.TextIOWrapper:
    file = io.BufferedReader(cast(io.RawIOBase, open_bytes(path)), _BYTES_THAT_TELL)
    encoding = chardet.detect(
        file.peek(), max_bytes=_BYTES_THAT_TELL, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )["encoding"]
    if not encoding or encoding.lower().startswith(("ascii", "utf-8")):
        encoding = "utf-8"
    else:
        log.warning("%s is not UTF-8, and is read as %s", path, encoding)
    # Bad bytes are let through here so that the error can name their line.
    return io.TextIOWrapper(file, encoding, errors="surrogateescape")


def read_document(path: Path) -> bytes:
    """Reads a whole file as bytes, up to a limit, for a format that names its own encoding."""
    with reading(path), open_bytes(path) as file:
        return _document(path, file)


def _document(path: Path, file: BinaryIO) -> bytes:
    if len(content := file.read(MAX_DOCUMENT_CHARACTERS + 1)) > MAX_DOCUMENT_CHARACTERS:
        raise LinernotesError(
            f"{path} is larger than {MAX_DOCUMENT_CHARACTERS >> 20} MiB: export less at a time"
        )
    return content


def join_lines(path: Path, lines: Iterator[str]) -> str:
    """Joins the lines of a JSON document, and refuses one that is too large for memory."""
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_DOCUMENT_CHARACTERS:
            raise LinernotesError(
                f"{path} is larger than {MAX_DOCUMENT_CHARACTERS >> 20} MiB: use JSON Lines"
            )
    return "".join(parts)


def too_large(path: Path) -> LinernotesError:
    return LinernotesError(f"{path} is larger than {MAX_FILE_CHARACTERS >> 30} GiB: split it")
