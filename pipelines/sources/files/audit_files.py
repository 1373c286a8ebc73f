"""A table of captions with their authors, and a list of keywords with their categories."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.models.audit.categories import THEME, phrase
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.caption_tables import read_caption_table
from linernotes.pipelines.sources.files.tables import HEADERS
from linernotes.pipelines.sources.files.text_files import BadValue, at_line

log = logging.getLogger("linernotes")

COLUMNS = HEADERS["audit"]


@dataclass(frozen=True)
class AuthoredCaption:
    id: str
    """Its clip's id, or else the name of its audio file. Empty without either."""
    author: str
    caption: str
    aspects: list[str] | None = None
    audio: Path | None = None


def read_authored_captions(
    path: Path, named: Mapping[str, str], with_audio: bool = True
) -> list[AuthoredCaption]:
    """Reads an audit's captions.

    `named` gives the header of any of `COLUMNS` that the file calls otherwise.
    """
    if len(set(named.values())) < len(named):
        raise LinernotesError("Two of the --…-column flags name the same column")
    # A role whose usual header is named for another has no column.
    header = {role: named.get(role, f"{role} column" if role in named.values() else role) for role in COLUMNS}
    columns = {header[role]: () if role in named else others for role, others in COLUMNS.items()}
    if not (with_audio or "audio" in named):
        del columns[header["audio"]]
    rows = read_caption_table(path, columns, [header["caption"]], lists=[header["aspects"]])
    for role in ("author", *named):
        if not any(header[role] in row for _, row in rows):
            sought = " or ".join((header[role], *columns[header[role]]))
            raise LinernotesError(
                f"{path} has no {role} column ({sought}), or an empty one: name it with --{role}-column"
            )
    captions = []
    for line, row in rows:
        cells = {role: row.get(header[role]) for role in COLUMNS}
        with at_line(path, line):
            author = values.identifier(cells["author"], header["author"])
            if author and (caption := values.text(cells["caption"], header["caption"])):
                file = values.path_from(path.parent, cells["audio"], header["audio"])
                audio = Path(file) if file else None
                item = values.identifier(cells["id"], header["id"]) or (audio.stem if audio else "")
                aspects = list(values.labels(cells["aspects"], "aspects")) if cells["aspects"] else None
                captions.append(AuthoredCaption(item, author, caption, aspects, audio))
    if skipped := len(rows) - len(captions):
        log.warning("%s: skipping %d rows that have no author or no caption", path, skipped)
    return captions


def read_keywords(path: Path) -> dict[str, str]:
    keywords: dict[str, str] = {}
    for line, row in read_caption_table(path, {"keyword": (), "category": ()}, ["keyword", "category"]):
        keyword, category = phrase(row.get("keyword", "")), phrase(row.get("category", "")).replace(" ", "_")
        with at_line(path, line):
            if not (keyword and category):
                raise BadValue("a row needs a keyword and a category")
            if category == THEME:
                raise BadValue(f"`{THEME}` is found by phrases, not keywords: call this category otherwise")
            if keywords.setdefault(keyword, category) != category:
                raise BadValue(f"{keyword!r} is in both {keywords[keyword]} and {category}")
    return keywords
