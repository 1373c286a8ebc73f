"""Takes editors' decisions from a table, all or none."""

import re
from pathlib import Path
from typing import Any

from linernotes.home import Home
from linernotes.models.captioners.publishing import STAND_IN
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.review.decisions import deciding
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.caption_tables import read_caption_table
from linernotes.pipelines.sources.files.text_files import BadValue, at_line
from linernotes.runtime.terminal import FORMULA
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.tables import CAPTION_REVIEWS

_NEEDED = ("playlist_id", "title", "description")
_GUARD = re.compile(f"^'(?={FORMULA.pattern})")  # which our CSV puts before a formula
_COLUMNS = {**dict.fromkeys((*_NEEDED, "source"), ()), "language": ("lang",), "decision": ("status",)}
Row = dict[str, Any]


def import_decisions(home: Home, path: Path, source: str = "") -> int:
    """Stores the decisions that are not in force already, and returns how many those are."""
    rows, writer = read_caption_table(path, _COLUMNS, _NEEDED), Writer.of(home)
    with deciding(home), home.store.connect() as db:
        held = dict(db.sql("SELECT playlist_id, list(source) FROM playlists GROUP BY 1").fetchall())
        decided: dict[object, Row] = {}
        for line, cells in rows:
            with at_line(path, line):
                row = _decision({"source": source} | cells, held, home.settings.captions.languages)
                key = row["source"], row["playlist_id"], row["language"]
                # One decision for each text, and one approval for each playlist.
                for about in [(key, row["description"])] + [key] * (row["decision"] == "approved"):
                    if decided.setdefault(about, row) != row:
                        raise BadValue(f"an earlier line decides {key[1]!r} otherwise: keep one")
        db.register("given", CAPTION_REVIEWS.rows(decided.values()))
        new = records(db, sql_file(__name__, "new_decisions"), writer.run_id, writer.name, STAND_IN)
        count = home.store.append(CAPTION_REVIEWS, CAPTION_REVIEWS.rows(new))
    home.store.publish()
    return count


def _decision(cells: Row, held: Row, languages: tuple[str, ...]) -> Row:
    row: Row = {name: values.text(_GUARD.sub("", cell), name) for name, cell in cells.items()}
    for name, known in (("decision", ("approved", "rejected")), ("language", languages)):
        row[name] = (row.get(name) or known[0]).lower()
        if row[name] not in known:
            raise BadValue(f"`{name}` is {row[name]!r}, and should be {' or '.join(known)}")
    for name in _NEEDED:
        if not values.filled(row.get(name)) and (name, row["decision"]) != ("title", "rejected"):
            raise BadValue(f"`{name}` is empty")
    if (key := row["playlist_id"]) not in held:
        key = values.identifier(key, "playlist_id")
    sources = [each for each in held.get(key, ()) if row["source"] in (None, each)]
    if not sources:
        raise BadValue(f"there is no playlist {key!r}" + f" in {row['source']!r}" * bool(row["source"]))
    if len(sources) > 1:
        raise BadValue(f"{key!r} is in {' and '.join(sorted(sources))}: say which in a column `source`")
    return row | {"source": sources[0], "playlist_id": key}
