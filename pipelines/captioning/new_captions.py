"""Captions a playlist on request: a file, a folder of audio, a stored id or a link. No table is written."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import regex
from duckdb import DuckDBPyConnection

from linernotes.errors import LinernotesError
from linernotes.features.dataset.inputs import PlaylistInputs, list_inputs, model_inputs
from linernotes.features.online.narrowing import (
    SUBJECT_COLUMNS,
    lay_over,
    narrow_to_playlists,
    narrow_to_tracks,
)
from linernotes.features.profiles.stored import compute_profiles
from linernotes.features.tags.embedding import embed_new_words
from linernotes.home import Home
from linernotes.models.captioners.publishing import Publisher, Suggestion
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.ingest.barrier import Barrier
from linernotes.pipelines.ingest.staging import Staged
from linernotes.pipelines.ingest.track_ids import TrackIds
from linernotes.pipelines.refresh.albums import lookup_steps
from linernotes.pipelines.refresh.aliases import find_matches, unmatched_tracks
from linernotes.pipelines.refresh.audio_sources import DEEZER, audio_source, embed_sources
from linernotes.pipelines.refresh.audio_values import value_rows
from linernotes.pipelines.refresh.changed_audio import COMPUTED, tracks_with_changed_audio
from linernotes.pipelines.refresh.previews import embedding_rows
from linernotes.pipelines.refresh.tally import Tally
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.playlist_files import read_playlists
from linernotes.pipelines.sources.records import Playlist, Track
from linernotes.pipelines.sources.services.clients import Services
from linernotes.pipelines.sources.services.deezer import Deezer
from linernotes.settings.captions import LANGUAGE_CODE
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, TAG_EMBEDDINGS, TRACK_VALUES, TRACKS

log = logging.getLogger("linernotes")

MOST_CAPTIONS = 20
_LONGEST_WISH = 300
_ATTEMPTS = 2  # for what a caption can do without
_REQUEST_SOURCE = ""  # no import can have this name


@dataclass(frozen=True)
class Wishes:
    """What the user asks of each caption."""

    count: int = 1
    style: str | None = None
    title: str | None = None
    hint: str | None = None
    language: str | None = None

    def text(self, name: str) -> str | None:
        text = " ".join((values.text(getattr(self, name), name) or "").split())
        if len(text) > _LONGEST_WISH:
            raise LinernotesError(f"The {name} is longer than {_LONGEST_WISH} characters")
        return text or None


def caption_request(home: Home, request: str, wishes: Wishes) -> list[dict[str, Any]]:
    """Captions each playlist that the request names. Returns rows of `playlist_id` and a suggestion."""
    writer, services, path = Writer.of(home), Services(home), Path(request)
    if request == "-" or path.exists():
        found = read_playlists(path, stored=TrackIds(home.store).has_artist)
        playlists = [each for each in found if not each.is_catalogue]
        ids, inputs = inputs_of_new(writer, playlists, Services(home, _ATTEMPTS))
    elif linked := services.deezer.playlist_id_in(request):
        if (playlist := services.deezer.playlist(linked)) is None:
            raise LinernotesError(f"Deezer has no playlist {linked}")
        ids, inputs = inputs_of_new(writer, [playlist], services, is_linked=True)
    else:
        inputs = list(_inputs(writer, Staged(), request).values())
        ids = [request] * len(inputs)  # one for each source that has it
        if not ids:
            raise LinernotesError(
                f"{request!r} is not a file, a folder, a Deezer link or the id of a stored playlist"
            )
    readable = {
        at: given for at, given in enumerate(inputs) if set(given.modalities) & set(writer.modalities)
    }
    if readable and (skipped := [name for at, name in enumerate(ids) if at not in readable]):
        log.warning("Skipped, having nothing that the model reads: %s", ", ".join(skipped))
    written = write_captions(writer, services, list(readable.values()) or inputs, wishes)
    return [
        {"playlist_id": ids[at], **vars(each)}
        for at, captions in zip(readable, written, strict=True)
        for each in captions
    ]


def write_captions(
    writer: Writer, services: Services, inputs: Sequence[PlaylistInputs], wishes: Wishes
) -> list[list[Suggestion]]:
    if not all(given.tracks for given in inputs):
        raise LinernotesError("The playlist has no tracks")
    if not all(set(given.modalities) & set(writer.modalities) for given in inputs):
        raise LinernotesError(
            f"The model was trained on {' and '.join(writer.modalities)} only, "
            "and the playlist has none that it can read"
        )
    model = writer.model(services.chat)
    style = None if wishes.style is None else model.style_named(wishes.style)
    rules = writer.home.settings.captions
    if not regex.match(LANGUAGE_CODE, language := (wishes.language or rules.languages[0]).lower()):
        raise LinernotesError(f"{language!r} is no language code, such as fr or pt-br")
    title, hint = wishes.text("title"), wishes.text("hint")
    asked = [
        replace(given, style=style, title=title, hint=hint, rules=rules, language=language)
        for given in inputs
    ]
    publisher = Publisher(model, replace(writer.home.encoders, audio_tags=writer.encoders.audio_tags))
    written = publisher.alternatives(asked, wishes.count)
    if not any(written):
        raise LinernotesError(f"No caption could be written. {publisher.why_none}")
    publisher.warn(of_hints=True)
    if 0 < (fewest := min(map(len, written))) < wishes.count:
        log.warning("The model found only %d different captions for a playlist", fewest)
    return written


def inputs_of_new(
    writer: Writer, playlists: list[Playlist], services: Services | None = None, is_linked: bool = False
) -> tuple[list[str], list[PlaylistInputs]]:
    """The ids and model inputs of playlists that are not stored.

    They pass through the same views as imported ones, laid over the stored tables. With `services`, those
    that are enabled are asked for matches, tags and previews. A link to Deezer counts as enabling it.
    """
    staged, stored_audio = Staged(), {}
    named = {str(track.track_id) for each in playlists for track in each.tracks if not track.id}
    playlists = list(map(TrackIds(writer.home.store, named).in_playlist, playlists))
    if with_audio := [track.track_id for each in playlists for track in each.tracks if track.audio_path]:
        with writer.home.store.connect() as db:
            query = """SELECT track_id, arg_max(audio_path, stored_at) FROM stored.tracks
                WHERE audio_path NOTNULL AND track_id IN (SELECT unnest(?)) GROUP BY track_id"""
            stored_audio = dict(db.execute(query, [with_audio]).fetchall())

    def with_own_audio(track: Track) -> Track:
        """Gives a track another id if the stored track of its id has another file."""
        if track.audio_path and stored_audio.get(track.track_id, track.audio_path) != track.audio_path:
            return replace(track, id=Track(audio_path=track.audio_path).track_id)
        return track

    own = (replace(playlist, tracks=tuple(map(with_own_audio, playlist.tracks))) for playlist in playlists)
    staged.add_playlists(_REQUEST_SOURCE, own)
    deezer = services.deezer if services and (is_linked or services.settings.deezer.enabled) else None
    if deezer and not is_linked:
        _match_on_deezer(writer.home, staged, deezer)
    by_key = _inputs(writer, staged, None, services, deezer)
    in_order = list(dict.fromkeys(playlist.id for playlist in playlists))
    return in_order, [by_key[_REQUEST_SOURCE, name] for name in in_order]


def inputs_of_stored(writer: Writer, source: str, playlist_id: str) -> PlaylistInputs:
    """A stored playlist's inputs, from its tracks as they are now."""
    if given := _inputs(writer, Staged(), playlist_id).get((source, playlist_id)):
        return given
    raise LinernotesError(f"There is no playlist {playlist_id!r} in {source!r}")


@contextmanager
def _narrowed(
    home: Home, staged: Staged, stored_id: str | None = None, vectors: bool = False
) -> Iterator[DuckDBPyConnection]:
    """A connection that shows only the staged playlists, or the stored one."""
    with home.store.snapshot().connect() as db:
        new = staged.rows(TRACKS)
        track_ids = [*narrow_to_playlists(db, [stored_id] if stored_id else []), *new["track_id"].to_pylist()]
        subjects = (key for name in SUBJECT_COLUMNS for key in new[name].to_pylist())
        narrow_to_tracks(db, track_ids, subjects, vectors)
        _show(db, staged)
        yield db


def _match_on_deezer(home: Home, staged: Staged, deezer: Deezer) -> None:
    """Stages the matches first, so that what the home knows of the matched tracks is read too."""
    with _narrowed(home, staged) as db:
        tracks = unmatched_tracks(db, deezer, home.settings.refresh.misses_before())
    tally = Tally(deezer.name, "matches")
    for match in find_matches(deezer, tracks, tally):
        match.stage(staged)
    _warn_of_missing(tally.work, tally.errors)


def _warn_of_missing(what: str, causes: Sequence[object]) -> None:
    if causes:
        log.warning("Captioning without %d of the %s. %s", len(causes), what, causes[0])


def _inputs(
    writer: Writer,
    staged: Staged,
    stored_id: str | None,
    services: Services | None = None,
    deezer: Deezer | None = None,
) -> dict[tuple[str, str], PlaylistInputs]:
    """The model inputs of the staged playlists, or of the stored one, by source and id."""
    home = writer.home
    encoders = replace(home.encoders, audio_tags=writer.encoders.audio_tags)
    read = set(writer.modalities)
    if "profile" in read:
        read = {"audio", "tags", "artists"}
    elif encoders.audio_tags and "tags" in read:
        read.add("audio")
    with _narrowed(home, staged, stored_id, vectors="audio" in writer.modalities) as db:
        db.execute("CREATE TEMP TABLE wanted AS SELECT DISTINCT track_id FROM playlist_tracks")
        if services and "tags" in read:
            for step in lookup_steps(
                services, home.settings.refresh.misses_before(), with_deezer=bool(deezer)
            ):
                found = Staged()
                for lookup in step(db):
                    lookup.stage(found)
                _show(db, found)
                _warn_of_missing(step.tally.work, step.tally.errors)
        if "profile" not in writer.modalities:
            _warn_of_ignored(db, writer, read)
        if "audio" in read and home.audio_encoder.can_embed:
            _embed_audio(home, db, deezer)
        if "tags" in writer.modalities:
            words = embed_new_words(db, home.tag_encoder, encoders.audio_tags, "wanted")
            lay_over(db, TAG_EMBEDDINGS, words)
        listed, profiles = list_inputs(db, "playlists", encoders), compute_profiles(db, "playlists")
        keys = list(zip(listed["source"].to_pylist(), listed["playlist_id"].to_pylist(), strict=True))
        in_order = [profiles[key] for key in keys]
        inputs = model_inputs(db, listed, encoders, writer.modalities, in_order) if keys else []
    return dict(zip(keys, inputs, strict=True))


def _show(db: DuckDBPyConnection, staged: Staged) -> None:
    for table, rows in list(staged.news(db, Barrier())):  # all are found before any is shown
        if rows.num_rows:
            lay_over(db, table, rows)


def _warn_of_ignored(db: DuckDBPyConnection, writer: Writer, read: set[str]) -> None:
    [given] = records(db, sql_file(__name__, "given_modalities"))
    ignored = [name for name, present in given.items() if present and name not in read]
    if ignored and any(given.get(name) for name in read):
        trained_on = " and ".join(writer.modalities)
        log.warning(
            "The model was trained on %s only, so it ignores the %s", trained_on, " and ".join(ignored)
        )


def _embed_audio(home: Home, db: DuckDBPyConnection, deezer: Deezer | None) -> None:
    changed = tracks_with_changed_audio(home, db)
    for table, condition in COMPUTED if changed else ():
        db.execute(
            f"DELETE FROM narrowed_{table.name} WHERE {condition} AND list_contains(?, track_id)", [changed]
        )
    tracks = records(
        db,
        """WITH unheard AS (
            FROM wanted
            WHERE track_id NOT IN (SELECT track_id FROM audio_embeddings WHERE encoder_version = ?)
        )
        FROM tracks WHERE track_id IN (
            SELECT if(audio_path IS NULL, coalesce(same_as, track_id), track_id)
            FROM unheard JOIN tracks USING (track_id) LEFT JOIN track_aliases USING (track_id)
        )""",
        home.encoders.audio,
    )
    names = {track["track_id"]: track["audio_path"] or track["title"] for track in tracks}
    sources = [source for track in tracks if (source := audio_source(home, track, deezer))]
    previews = {source.clip.key for source in sources if source.fingerprint == DEEZER}
    try:
        outcomes = list(embed_sources(home, sources))
    except LinernotesError as error:  # such as weights that cannot be downloaded
        if len(previews) < len(sources):
            raise
        _warn_of_missing("previews", [error] * len(previews))
        return
    missed = {each.key: each.detail for each in outcomes if each.embedding is None and each.key in previews}
    _warn_of_missing("previews", list(missed.values()))
    for outcome in (each for each in outcomes if each.key not in missed):
        if outcome.embedding is None:
            log.warning("Skipped %s: %s", names[outcome.key], outcome.detail)
        elif outcome.detail:
            log.warning("%s: %s", names[outcome.key], outcome.detail)
    lay_over(db, TRACK_VALUES, TRACK_VALUES.rows(value_rows(outcomes)))
    lay_over(db, AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows(embedding_rows(outcomes, home.audio_encoder)))
