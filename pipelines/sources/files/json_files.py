"""The values in a JSON Lines or JSON file, each with its line."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.files.text_files import join_lines, plain_suffix, read_lines

_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


def json_values(path: Path) -> Iterator[tuple[int, Any]]:
    lines = read_lines(path)
    if plain_suffix(path) in (".json", ".jspf"):
        yield from _document_values(path, join_lines(path, lines), 1)
        return
    for number, line in enumerate(lines, start=1):
        if line.strip() in ("{", "["):  # indented JSON under a .jsonl name
            yield from _document_values(path, join_lines(path, chain([line], lines)), number)
        else:
            yield from _document_values(path, line.rstrip(), number)


def _document_values(path: Path, text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    """Each value in the text, or each item of a list, with the line on which it starts."""
    line, counted = first_line, 0
    try:
        for start, value in _scan(text):
            line, counted = line + text.count("\n", counted, start), start
            yield line, value
    except json.JSONDecodeError as error:
        where = f"{path}, line {first_line + error.lineno - 1}"
        raise LinernotesError(f"{where}: malformed JSON ({error.msg}, column {error.colno})") from error
    except (RecursionError, ValueError) as error:
        raise LinernotesError(f"{path}, line {line}: JSON nested too deeply, or a number too long") from error


def _scan(text: str) -> Iterator[tuple[int, Any]]:
    def skip_space(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    at = skip_space(0)
    if in_list := text.startswith("[", at):
        at = skip_space(at + 1)
    while not text.startswith("]", at) if in_list else at < len(text):
        value, end = _DECODER.raw_decode(text, at)
        yield at, value
        at = skip_space(end)
        if in_list and text.startswith(",", at):
            at = skip_space(at + 1)
    if in_list and skip_space(at + 1) < len(text):
        raise json.JSONDecodeError("Extra data", text, at + 1)
