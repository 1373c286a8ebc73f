"""Gathers the captions of an audit, with a vector for the music that each describes."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.features.audio.clips import embed_files
from linernotes.features.audio.streaming import audio_files
from linernotes.features.dataset.inputs import list_inputs, load_inputs
from linernotes.home import Home
from linernotes.models.audit.corpus import FEWEST_CAPTIONS, MOST_AUTHORS, studied_authors
from linernotes.pipelines.sources.files.audit_files import AuthoredCaption, read_authored_captions
from linernotes.pipelines.sources.files.vector_files import read_features
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.tables import AUDIT_CAPTIONS, AUDIT_MAPS, AUDIT_RESULTS

log = logging.getLogger("linernotes")

_PLAYLISTS_IN_MEMORY = 1024

Rows = list[dict[str, Any]]


class TooFewAuthors(LinernotesError):
    """The captions have fewer than the two authors that an audit compares."""


def store_captions(home: Home, audit: str, rows: Rows) -> None:
    """Stores an audit's captions. If they have changed, its earlier results are dropped."""
    numbered = (row | {"audit": audit, "position": at} for at, row in enumerate(rows, start=1))
    if home.store.replace(AUDIT_CAPTIONS, AUDIT_CAPTIONS.rows(numbered), audit):
        for table in (AUDIT_RESULTS, AUDIT_MAPS):
            home.store.replace(table, table.rows([]), audit)


def file_captions(
    home: Home, path: Path, columns: Mapping[str, str], features: Path | None, folder: Path | None
) -> tuple[Rows, int]:
    """Reads a file's captions with their music vectors. Also returns how many audio files were embedded."""
    captions = read_authored_captions(path, columns, with_audio=not (features or folder))
    _require_two_authors([each.author for each in captions], str(path))
    _warn_of_small_authors([each.author for each in captions])
    items = {each.id or at for at, each in enumerate(captions)}
    if len(items) < FEWEST_CAPTIONS:
        raise LinernotesError(
            f"{path} has only {len(items)} different ids: an id names a clip, so check --id-column"
        )
    computed = 0
    music: list[np.ndarray | None] = [None] * len(captions)
    if (features or folder) and not any(each.id for each in captions):
        raise LinernotesError(f"{path} has no id column (id or ytid) to find the audio by: use --id-column")
    if features:
        vectors = read_features(features, columns.get("id", ""))
        music = [vectors.get(each.id) for each in captions]
        _require_audio(captions, music, path, f"{features}, whose ids are like {next(iter(vectors))!r}")
    elif folder or any(each.audio for each in captions):
        files = _files_by_id(folder, captions) if folder else [each.audio for each in captions]
        present = dict.fromkeys(file for file in files if file and file.is_file())
        embedded, computed = embed_files(home.store, home.audio_encoder, present, home.settings.audio.workers)
        music = [embedded.get(file) if file else None for file in files]
        if present or folder or "audio" in columns:
            _require_audio(captions, music, path, str(folder or "the files that its audio column names"))
        else:
            log.warning("No file in the audio column of %s exists, so only its text is audited", path)
    return [
        {
            "item_id": each.id or f"row {at}",
            "annotator": each.author,
            "caption": each.caption,
            "aspects": each.aspects,
            "music": vector,
            "music_basis": None if vector is None else "audio",
        }
        for at, (each, vector) in enumerate(zip(captions, music, strict=True), start=1)
    ], computed


def described_playlists(db: DuckDBPyConnection, by: str) -> Rows:
    """The captions and authors of the described playlists. Also makes the temporary table `described`."""
    db.execute(f"""CREATE OR REPLACE TEMP TABLE described AS
        SELECT *, {"source" if by == "service" else "owner"} AS annotator FROM playlists
        WHERE description IS NOT NULL AND annotator IS NOT NULL""")
    rows = records(
        db,
        """SELECT playlist_id AS item_id, annotator,
            concat_ws('. ', nullif(title, ''), description) AS caption
        FROM described ORDER BY source, playlist_id""",
    )
    _require_two_authors([row["annotator"] for row in rows], f"The set of described playlists, by {by},")
    return rows


def why_not_audited(home: Home, is_wanted: bool = False) -> str | None:
    """Why a run skips the audit of the playlists, or None if it does not."""
    options = home.settings.audit
    if options.playlists_by == "off":
        return '`playlists_by` under [audit] is "off"'
    try:
        with home.store.connect() as db:
            described_playlists(db, options.playlists_by)
            has_model = scalar(db, "SELECT count(*) FROM stored.text_embeddings")
    except TooFewAuthors as reason:
        return str(reason)
    if is_wanted or has_model or "text_model" in options.model_fields_set or options.playlists_by != "editor":
        return None
    return (
        "It needs BERT, a download of 440 MB. Run `linernotes audit` once, and later runs keep it up to date"
    )


def playlist_captions(home: Home, by: str) -> Rows:
    """The described playlists' captions with a music vector each.

    That is the mean audio vector if most playlists have one, else the mean of the tag words.
    """
    with home.store.connect() as db:
        rows = described_playlists(db, by)
        _warn_of_small_authors([row["annotator"] for row in rows])
        listed = list_inputs(db, "described", home.encoders)
        with_audio = sum(map(bool, listed["audio_track_ids"].to_pylist()))
        basis = "audio" if 2 * with_audio > len(rows) else "tags"
        for start in range(0, len(rows), _PLAYLISTS_IN_MEMORY):
            inputs = load_inputs(db, listed.slice(start, _PLAYLISTS_IN_MEMORY), home.encoders)
            for row, given in zip(rows[start:], inputs, strict=False):
                if (vectors := getattr(given, basis)) is not None:
                    row |= {"music": vectors.mean(axis=0), "music_basis": basis}
    return rows


def _files_by_id(folder: Path, captions: Sequence[AuthoredCaption]) -> list[Path | None]:
    if not folder.is_dir():
        raise LinernotesError(f"There is no folder {folder}")
    items, files = {each.id for each in captions}, dict[str, Path]()
    for file in audio_files(folder):
        if file.stem in items and files.setdefault(file.stem, file) != file:
            raise LinernotesError(f"Both {files[file.stem]} and {file} are named for one id: keep one")
    return [files.get(each.id) for each in captions]


def _require_two_authors(authors: Sequence[str], what: str) -> None:
    counts, studied = Counter(authors), studied_authors(authors)
    if len(counts) < 2:
        found = f"only one author, {authors[0]!r}" if authors else "no caption with an author"
        raise TooFewAuthors(f"{what} has {found}: an audit compares at least two")
    if len(studied) < 2:
        raise TooFewAuthors(
            f"{what} has {len(counts)} authors, but too few captions: an audit needs two authors with "
            f"{FEWEST_CAPTIONS} each"
        )


def _warn_of_small_authors(authors: Sequence[str]) -> None:
    counts, studied = Counter(authors), studied_authors(authors)
    if len(studied) < len(counts):
        log.warning(
            "%d of %d authors get category shares only: the rest is for the %d largest with %d "
            "captions or more",
            len(counts) - len(studied),
            len(counts),
            MOST_AUTHORS,
            FEWEST_CAPTIONS,
        )


def _require_audio(
    captions: Sequence[AuthoredCaption], music: Sequence[np.ndarray | None], path: Path, where: str
) -> None:
    matched = [each.author for each, vector in zip(captions, music, strict=True) if vector is not None]
    if not matched:
        raise LinernotesError(f"No id in {path}, such as {captions[0].id!r}, matches any audio in {where}")
    if len(studied_authors(matched)) < 2:
        raise LinernotesError(
            f"Only {len(matched)} ids in {path} match audio in {where}: an audit needs two authors with "
            f"{FEWEST_CAPTIONS} each"
        )
    if missing := len(captions) - len(matched):
        log.warning(
            "%d of %d captions have no audio, and count in the text analyses only", missing, len(captions)
        )
