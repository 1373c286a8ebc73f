"""Captions stored playlists, redoing only what has changed."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.dataset.inputs import PlaylistInputs, model_inputs
from linernotes.features.dataset.stored import update_dataset
from linernotes.features.dataset.training_set import list_dataset
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.limits import broken_limits
from linernotes.models.captioners.language_model.model import Chat
from linernotes.models.captioners.plugin import RAISED
from linernotes.models.captioners.publishing import STAND_IN, Publisher, Suggestion
from linernotes.models.captioners.taken import Taken
from linernotes.models.runs.registry import unseen_by
from linernotes.models.runs.writer import Writer
from linernotes.runtime.digest import digest
from linernotes.settings.captions import CaptionOptions
from linernotes.warehouse.queries import literal, records
from linernotes.warehouse.schema import Table
from linernotes.warehouse.tables import PREDICTIONS, SUGGESTED_CAPTIONS

_PLAYLISTS_IN_MEMORY = 1024
_INPUT_COLUMNS = {
    "audio": "audio_track_ids",
    "tags": "tag_words",
    "artists": "ranked_artists",
    "tracks": "distinct_track_ids",
    "profile": "distinct_track_ids",
}

Row = dict[str, Any]
Write = Callable[[list[PlaylistInputs]], Sequence[Suggestion | None]]


def predict_test_set(writer: Writer, chat: Chat) -> int:
    """Captions the test playlists, without seeing their titles. Returns how many were captioned anew."""
    store = writer.home.store
    with store.connect(update_dataset(store, writer.home.settings.dataset)) as db:
        listed = list_dataset(db, writer.encoders, "split = 'test'")
        if writer.run:
            listed = unseen_by(store, writer.run, listed)
        rows = _rows(db, writer, listed, lambda _: {})
        if new := _fill_from_stored(db, writer, PREDICTIONS, rows):
            publisher = Publisher(writer.model(chat, is_tested=True), writer.encoders)
            _fill_anew(db, writer, listed, rows, new, publisher.as_written)
            publisher.warn()
    for row in rows:
        row |= {"prediction": str(Caption(row["title"], row["description"])), "reference": row["caption"]}
    store.replace(PREDICTIONS, PREDICTIONS.rows(rows), writer.run_id)
    return len(new)


def suggest_captions(writer: Writer, chat: Chat) -> int:
    """Captions the playlists without a description, but for those that have nothing the model can read.

    A playlist keeps its own title, unless another playlist has it too. The title is then only a hint.
    """
    store, rules, taken = writer.home.store, writer.home.settings.captions, Taken()
    language = literal(rules.languages[0])
    lacking = f"""(dropped_reason = 'no_description' OR description IS NULL) AND (source, playlist_id)
        NOT IN (SELECT (source, playlist_id) FROM approved_captions WHERE language = {language})"""
    readable = " OR ".join(f"len({_INPUT_COLUMNS[name]}) > 0" for name in writer.modalities)
    with store.connect() as db:
        listed = db.from_arrow(list_dataset(db, writer.encoders, lacking)).filter(readable).to_arrow_table()
        titles = dict(db.sql("SELECT (source, playlist_id), title FROM playlists").fetchall())
        for title in titles.values():
            taken.add(title)
        rows = _rows(db, writer, listed, lambda key: _request(titles[key], taken, rules))
        query = """SELECT source, playlist_id, description FROM caption_reviews
            WHERE decision = 'rejected' AND NOT is_undone"""
        rejected = set(db.sql(query).fetchall())
        stale = set(_fill_from_stored(db, writer, SUGGESTED_CAPTIONS, rows))
        for at, row in enumerate(rows):
            has_own_title, key = "title" in row["request"], (row["source"], row["playlist_id"])
            is_kept = at not in stale and (*key, row["description"]) not in rejected
            if is_kept and (has_own_title or not taken.uses_of(row["title"])):
                taken.add(None if has_own_title else row["title"], row["description"])
            else:
                stale.add(at)
        if new := sorted(stale):
            publisher = Publisher(writer.model(chat), writer.encoders)
            _fill_anew(db, writer, listed, rows, new, lambda asked: publisher.with_free_titles(asked, taken))
            publisher.warn()
    store.replace(SUGGESTED_CAPTIONS, SUGGESTED_CAPTIONS.rows(row for row in rows if row["description"]))
    return len(new)


def _request(own_title: str | None, taken: Taken, rules: CaptionOptions) -> dict[str, Any]:
    is_kept = own_title and taken.uses_of(own_title) == 1 and not any(broken_limits(rules, title=own_title))
    return {"title" if is_kept else "hint": own_title, "rules": rules, "language": rules.languages[0]}


def _rows(
    db: DuckDBPyConnection, writer: Writer, listed: pa.Table, request_of: Callable[[tuple[str, str]], Row]
) -> list[Row]:
    """A row for each playlist, with what is asked of it and a digest of all that its caption depends on."""
    query = "SELECT (source, playlist_id), inputs_hash FROM playlist_profiles"
    profiles, version = dict(db.sql(query).fetchall()), writer.version
    rows = listed.select(["source", "playlist_id", "test_set", "caption", "inputs_hash"]).to_pylist()
    for row in rows:
        request = request_of(key := (row["source"], row["playlist_id"]))
        inputs_hash = digest(row["inputs_hash"], profiles.get(key), repr(request), version)
        row |= {"run_id": writer.run_id, "model": writer.name, "inputs_hash": inputs_hash, "request": request}
    return rows


def _fill_from_stored(db: DuckDBPyConnection, writer: Writer, table: Table, rows: list[Row]) -> list[int]:
    """Fills in the stored captions, and returns which rows still lack one.

    A caption that stood in for a failed server or plug-in is not reused.
    """
    failed = STAND_IN if writer.name == "llm" else f"{STAND_IN} {writer.name} {RAISED}"
    query = f"""SELECT source, playlist_id, inputs_hash, title, description, confidence, evidence
        FROM {table.name} WHERE run_id = ?"""
    stored = {
        (row["source"], row["playlist_id"], row["inputs_hash"]): row
        for row in records(db, query, writer.run_id)
        if failed not in (row["evidence"] or "")
    }
    for row in rows:
        row |= stored.get((row["source"], row["playlist_id"], row["inputs_hash"]), {})
    return [at for at, row in enumerate(rows) if "title" not in row]


def _fill_anew(
    db: DuckDBPyConnection, writer: Writer, listed: pa.Table, rows: list[Row], new: list[int], write: Write
) -> None:
    for start in range(0, len(new), _PLAYLISTS_IN_MEMORY):
        chunk = new[start : start + _PLAYLISTS_IN_MEMORY]
        inputs = model_inputs(db, listed.take(chunk), writer.encoders, writer.modalities)
        asked = [replace(given, **rows[at]["request"]) for at, given in zip(chunk, inputs, strict=True)]
        for at, suggestion in zip(chunk, write(asked), strict=True):
            rows[at] |= asdict(suggestion) if suggestion else {"description": None}
