"""Captions a playlist on request: a file, a folder of audio, a stored id or a link. Nothing is stored."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.features.audio.decoding import AUDIO_SUFFIXES
from linernotes.features.audio.streaming import audio_files
from linernotes.features.dataset.inputs import PlaylistInputs, list_inputs, load_inputs
from linernotes.features.tags.embedding import embed_new_words
from linernotes.home import Home
from linernotes.models.runs.registry import Run, current_run
from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.refresh.albums import lookup_steps
from linernotes.pipelines.refresh.audio_sources import as_text, audio_source, embed_sources
from linernotes.pipelines.refresh.previews import embedding_rows
from linernotes.pipelines.sources.files.playlist_files import read_playlists
from linernotes.pipelines.sources.records import Playlist, Track
from linernotes.pipelines.sources.services.clients import Services
from linernotes.pipelines.sources.services.deezer import playlist_id_in
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.schema import Table
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, TAG_EMBEDDINGS

log = logging.getLogger("linernotes")

_REQUEST_SOURCE = ""  # no import can have this name


def caption_request(
    home: Home, request: str, count: int = 1, style: str | None = None
) -> list[dict[str, Any]]:
    """`count` rows of `playlist_id`, `title` and `description` for each playlist that the request names."""
    run = current_run(home.store)
    path = Path(request)
    if path.exists():
        ids, inputs = _inputs_of_new(home, run, _read_request(path))
    elif linked := playlist_id_in(request):
        services = Services(home)
        if (playlist := services.deezer.playlist(linked)) is None:
            raise LinernotesError(f"Deezer has no playlist {linked}")
        ids, inputs = _inputs_of_new(home, run, [playlist], services)
    else:
        ids, inputs = _inputs(home, run, Staged(), "playlist_id = ?", request)
        if not ids:
            raise LinernotesError(
                f"{request!r} is not a file, a folder, a Deezer link or the id of a stored playlist"
            )

    readable = {
        index: given for index, given in enumerate(inputs) if set(given.modalities) & set(run.modalities)
    }
    if not readable:
        raise LinernotesError(
            f"The model was trained on {' and '.join(run.modalities)} only, "
            f"and {request} has none that it can read"
        )
    if skipped := [name for index, name in enumerate(ids) if index not in readable]:
        log.warning("Skipped, having no %s: %s", " or ".join(run.modalities), ", ".join(skipped))

    captioner = run.load(home.settings.training.device)
    style = None if style is None else captioner.style_named(style)
    styled = [replace(given, style=style) for given in readable.values()]
    written = captioner.alternatives(styled, home.encoders, count)
    if (fewest := min(map(len, written))) < count:
        log.warning("The model found only %d different captions for a playlist", fewest)
    return [
        {"playlist_id": ids[index], "title": caption.title, "description": caption.description}
        for index, captions in zip(readable, written, strict=True)
        for caption in captions
    ]


def _read_request(path: Path) -> list[Playlist]:
    if (path / "playlist.json").is_file():  # the layout of PlayNTell's own input
        path /= "playlist.json"
    if path.is_dir() or path.suffix.lower() in AUDIO_SUFFIXES:
        files = audio_files(path) if path.is_dir() else [path]
        if not files:
            raise LinernotesError(f"{path} holds no audio files")
        tracks = tuple(Track(audio_path=as_text(file.resolve())) for file in files)
        return [Playlist(Path(as_text(path.resolve())).name, tracks)]
    return list(read_playlists(path))


def _inputs_of_new(
    home: Home, run: Run, playlists: list[Playlist], services: Services | None = None
) -> tuple[list[str], list[PlaylistInputs]]:
    """The playlists pass through the same rows and views as imported ones, laid over the stored tables."""
    staged = Staged()
    with home.store.connect() as db:
        stored_audio = dict(
            db.execute("SELECT track_id, audio_path FROM tracks WHERE audio_path NOTNULL").fetchall()
        )

        def with_own_audio(track: Track) -> Track:
            """A stored track of the same id but another file is another song."""
            if track.audio_path and stored_audio.get(track.track_id, track.audio_path) != track.audio_path:
                return replace(track, id=Track(audio_path=track.audio_path).track_id)
            return track

        own = (
            replace(playlist, tracks=tuple(map(with_own_audio, playlist.tracks))) for playlist in playlists
        )
        staged.add_playlists(_REQUEST_SOURCE, own)
    return _inputs(home, run, staged, "source = ?", _REQUEST_SOURCE, services)


def _inputs(
    home: Home, run: Run, staged: Staged, condition: str, value: str, services: Services | None = None
) -> tuple[list[str], list[PlaylistInputs]]:
    vectors: dict[Table, pa.Table] = {}
    encoders = replace(home.encoders, audio_tags=run.encoders.audio_tags)

    def connect() -> DuckDBPyConnection:
        with home.store.connect() as stored:
            db = home.store.connect(unsaved=staged.news(stored) | vectors)
        db.execute(f"CREATE TEMP TABLE chosen AS SELECT * FROM playlists WHERE {condition}", [value])
        db.execute("CREATE TEMP TABLE wanted AS SELECT DISTINCT unnest(track_ids) AS track_id FROM chosen")
        return db

    if services and "tags" in run.modalities:
        for step in lookup_steps(services, home.settings.refresh.misses_before(), with_deezer=True):
            with connect() as db:
                for lookup in step(db):
                    lookup.stage(staged)
    with connect() as db:
        [given] = records(db, sql_file(__name__, "given_modalities"))
        if "tags" in run.modalities:
            vectors[TAG_EMBEDDINGS] = embed_new_words(db, home.tag_encoder, encoders.audio_tags, "wanted")
        if ("audio" in run.modalities or encoders.audio_tags) and home.audio_encoder.can_embed:
            vectors[AUDIO_EMBEDDINGS] = _embed_audio(home, db, services)
    read = (
        {*run.modalities, "audio"}
        if encoders.audio_tags and "tags" in run.modalities
        else set(run.modalities)
    )
    ignored = [name for name, present in given.items() if present and name not in read]
    if ignored and any(given.get(name) for name in read):
        trained_on = " and ".join(run.modalities)
        log.warning(
            "The model was trained on %s only, so it ignores the %s", trained_on, " and ".join(ignored)
        )
    with connect() as db:
        listed = list_inputs(db, "chosen", encoders)
        return listed["playlist_id"].to_pylist(), load_inputs(db, listed, encoders)


def _embed_audio(home: Home, db: DuckDBPyConnection, services: Services | None) -> pa.Table:
    tracks = records(
        db,
        """SELECT * FROM tracks SEMI JOIN wanted USING (track_id)
        WHERE track_id NOT IN (SELECT track_id FROM audio_embeddings WHERE encoder_version = ?)""",
        home.encoders.audio,
    )
    names = {track["track_id"]: track["audio_path"] or track["title"] for track in tracks}
    sources = [
        source
        for track in tracks
        if (source := audio_source(home, track, services.deezer if services else None))
    ]
    outcomes = list(embed_sources(home, sources))
    for outcome in outcomes:
        if outcome.embedding is None:
            log.warning("Skipped %s: %s", names[outcome.key], outcome.detail)
    return AUDIO_EMBEDDINGS.rows(embedding_rows(outcomes, home.audio_encoder))
