"""Imports files. Everything is read and checked before anything is stored."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from linernotes.errors import LinernotesError
from linernotes.features.vectors.imported import Imported
from linernotes.features.vectors.rows import vector_row
from linernotes.home import Home
from linernotes.pipelines.ingest.barrier import BARS_AN_IMPORT, Barrier
from linernotes.pipelines.ingest.corrections import correcting_its_own, warn_of
from linernotes.pipelines.ingest.identity import PlaylistIds, origin_of, refuse_other_songs
from linernotes.pipelines.ingest.losses import mass_loss
from linernotes.pipelines.ingest.staging import Added, Staged
from linernotes.pipelines.ingest.track_ids import TrackIds
from linernotes.pipelines.sources.files import playntell_release as release
from linernotes.pipelines.sources.files.alias_files import read_aliases
from linernotes.pipelines.sources.files.playlist_files import read_playlists
from linernotes.pipelines.sources.files.tag_files import read_tags
from linernotes.pipelines.sources.files.value_files import read_values
from linernotes.pipelines.sources.files.vector_files import read_vectors
from linernotes.pipelines.sources.records import Playlist, Tag, Track
from linernotes.pipelines.sources.services.deezer import is_id
from linernotes.runtime.plugins import is_imported_name
from linernotes.settings.encoders import IMPORTED
from linernotes.settings.file import change_settings
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.schema import Table
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, PLAYLIST_SNAPSHOTS, TAG_EMBEDDINGS, TRACKS

log = logging.getLogger("linernotes")


def import_files(
    home: Home,
    source: str,
    playlists: Sequence[Path],
    tags: Sequence[Path],
    aliases: Sequence[Path],
    values: Sequence[Path] = (),
    tracks: Sequence[Path] = (),
) -> Added:
    staged, ids = Staged(Barrier.of(home.store, BARS_AN_IMPORT)), TrackIds(home.store)
    released = [path for path in playlists if path.is_dir() and release.release_parts(path)]
    files = [path for path in playlists if path not in released]
    found = chain(_read(files, ids), _read(tracks, ids, as_catalogue=True))
    with home.store.connect() as db:
        playlist_ids = PlaylistIds(db, source)
        staged.add_playlists(source, map(playlist_ids.of, map(ids.in_playlist, found)))
    refuse_other_songs(home.store, source, staged.parts(TRACKS), staged.parts(PLAYLIST_SNAPSHOTS))
    for path in tags:
        staged.add_tags(correcting_its_own(home.store, path, read_tags(path)))
    for path in values:
        staged.add_values(read_values(path))
    for path in aliases:
        _stage_corrections(home, staged, path)
    releases = [_stage_release(staged, folder) for folder in released]

    # Vectors go first, so that a run in between does not look for these tracks' audio.
    for vectors in releases:
        for table, rows in vectors.items():
            home.store.append_new(table, rows)
    loss = playlists and mass_loss(home.store, source, staged, home.settings.refresh.max_loss)
    added = staged.store(home.store, is_import=True)
    if loss and added.playlists:
        log.warning("%s loses %s. Was a file cut short? `playlist_history` has the old ones", source, loss)
    if added.playlists:
        warn_of(playlist_ids.set_apart, "%d playlists got new ids, such as %r, since others have theirs")
        _warn_of_shared_ids(home, source)
    if values:
        _warn_of_stray_values(home)
    if releases:
        _use_released_vectors(home)
    return added


def _read(paths: Sequence[Path], ids: TrackIds, as_catalogue: bool = False) -> Iterator[Playlist]:
    for path in paths:
        origin = origin_of(path)
        yield from (replace(one, origin=origin) for one in read_playlists(path, as_catalogue, ids.has_artist))


def import_vectors(home: Home, paths: Sequence[Path], name: str) -> int:
    """Stores the files' vectors, and returns how many were new. Each file is checked whole first."""
    encoder = IMPORTED + name.removeprefix(IMPORTED)
    if not is_imported_name(encoder):
        raise LinernotesError("--vectors needs --encoder NAME, of letters, digits, `.`, `-` and `_`")
    added, barrier = 0, Barrier.of(home.store)
    for path in paths:
        with home.store.connect() as db:
            for table, rows in read_vectors(db, path, encoder):
                added += home.store.append_new(table, barrier.clean(table, rows))
    return added


def _warn_of_stray_values(home: Home) -> None:
    with home.store.connect() as db:
        query = """SELECT count(DISTINCT track_id), min(track_id)
            FROM stored.track_values ANTI JOIN tracks USING (track_id)"""
        [(strays, stray)] = db.execute(query).fetchall()
    if strays:
        log.warning("%d ids with values, such as %r, are of no stored track yet", strays, stray)


def _warn_of_shared_ids(home: Home, source: str) -> None:
    with home.store.connect() as db:
        if scalar(db, "SELECT count(DISTINCT source) FROM stored.playlist_snapshots") < 2:
            return
        query = """SELECT list(playlist_id ORDER BY playlist_id)
            FROM playlists AS ours JOIN playlists AS theirs USING (playlist_id)
            WHERE ours.source = $1 AND theirs.source != $1 AND ours.title IS DISTINCT FROM theirs.title
                AND NOT list_has_any(ours.track_ids, theirs.track_ids)"""
        warn_of(
            scalar(db, query, source),
            "%d playlist ids, such as %r, name other playlists in another source. The splits take one id "
            "for one playlist, so give different playlists different ids",
        )


def _stage_corrections(home: Home, staged: Staged, path: Path) -> None:
    with home.store.connect() as db:
        known = set(scalar(db, "SELECT list(track_id) FROM tracks") or ())
        matches = dict(
            db.execute("SELECT track_id, same_as FROM track_aliases WHERE same_as NOTNULL").fetchall()
        )
    for line, track_id, given in read_aliases(path):
        same_as = matches.get(given, given)  # an alias is followed one step only
        if track_id not in known:
            raise LinernotesError(f"{path}, line {line}: there is no track {track_id!r}")
        if same_as and same_as not in known and not is_id(same_as):
            raise LinernotesError(
                f"{path}, line {line}: {same_as!r} is neither a stored track nor a Deezer id"
            )
        target = Track(same_as, service=None if same_as in known else "deezer") if same_as else None
        staged.add_alias(track_id, target, "manual")


def _stage_release(staged: Staged, folder: Path) -> dict[Table, pa.Table]:
    """Stages the release's playlists, and returns its vectors."""
    audio: dict[str, np.ndarray] = {}
    tags: dict[str, np.ndarray] = {}
    for entry in release.read_release(folder):
        staged.add_playlist(entry.source, entry.playlist)
        if entry.tags:
            first_track = str(entry.playlist.tracks[0].id)
            staged.add_tag(Tag("track", first_track, "released vectors", "vectors"), sorted(entry.tags))
        audio |= entry.audio
        tags |= entry.tags
    encoder = Imported(IMPORTED + release.VECTORS_NAME)
    return {
        table: table.rows(vector_row(encoder, vector, **{table.key[0]: key}) for key, vector in found.items())
        for table, found in ((AUDIO_EMBEDDINGS, audio), (TAG_EMBEDDINGS, tags))
    }


def _use_released_vectors(home: Home) -> None:
    """Sets both encoders to the release's vectors, or only warns if the home has other playlists."""
    name = IMPORTED + release.VECTORS_NAME
    with home.store.connect() as db:
        query = """SELECT count(*) FROM playlists
            ANTI JOIN (FROM stored.playlist_snapshots WHERE fixed_split IS NOT NULL) USING (source)"""
        others = scalar(db, query)
    if others:
        log.warning('To train on the release\'s vectors, set `encoder = "%s"` under [audio] and [tags]', name)
    else:
        change_settings(home.settings_file, {"audio": {"encoder": name}, "tags": {"encoder": name}})
        log.info("Set both encoders in %s to %s", home.settings_file, name)
