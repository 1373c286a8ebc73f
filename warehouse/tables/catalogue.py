"""Playlists and tracks, and what their sources say of them."""

from collections.abc import Mapping, Set
from typing import Any

from linernotes.runtime.digest import digest
from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import (
    NO_TEXT,
    WITH_ITS_PLAYLIST,
    WITH_ITS_TRACK,
    GoesWith,
    GoesWithItsScope,
    Loses,
    Text,
    mark_of,
    without_deleted_tracks,
)
from linernotes.warehouse.schema import Table

_OWN = {
    "gone": ("BOOLEAN", "Whether this snapshot records that the service no longer has the playlist."),
    "fixed_split": (
        "VARCHAR",
        "A split that came with the data: `train`, `validation`, `test` or `external`.",
    ),
    "count.observed_at": ("TIMESTAMP", "When the source showed this count (UTC)."),
    "track.title": ("VARCHAR", "The track's title."),
    "artist": ("VARCHAR", "The main artist."),
    "artists": ("VARCHAR[]", "All credited artists, the main one first."),
    "album": ("VARCHAR", "The album's title."),
    "isrc": ("VARCHAR", "The recording's ISRC."),
    "duration_ms": ("BIGINT", "The whole track's length in milliseconds."),
    "audio_path": (
        "VARCHAR",
        "The absolute path or s3:// address of the track's audio, if an import named one.",
    ),
    "artist_key": ("VARCHAR", "The main artist without case or accents. Artist tags join on it."),
    "album_key": ("VARCHAR", "The normalised `artist :: album`. Album tags join on it."),
    "song_key": ("VARCHAR", "The normalised `artist :: title`. Song tags join on it."),
    "service": ("VARCHAR", "`deezer` or `spotify`, for a track that was fetched. Null for an imported one."),
    "album_id": ("VARCHAR", "The album's id with its service, such as `deezer:302127`."),
    "album_artist": ("VARCHAR", "The album's main artist, where its source names one."),
    "release_key": ("VARCHAR", "The `album_id`, else the `album_key`. An album is looked up once under it."),
    "in_catalogue": (
        "BOOLEAN",
        "True for a track that was imported by itself, and gets features without a playlist.",
    ),
    "same_as": ("VARCHAR", "The track whose vector and tags this one shares. Null if there is none."),
    "method": ("VARCHAR", "`isrc`, `name`, `no_match`, or `manual` for a correction, which always holds."),
    "lookup.provider": ("VARCHAR", "Who was asked: `deezer`, `discogs` or `discogs-dump`."),
    "lookup.status": ("VARCHAR", "`ok` or `no_match`. A lookup that failed has no row, and is tried again."),
    "work": ("VARCHAR", "What was fetched: `playlists`, `matches`, `previews` or `albums`."),
    "refresh.status": (
        "VARCHAR",
        "`ok`; `partial` if some requests failed; `failed` if most did; `deferred` if the service asked "
        "for a long wait; `blocked` if too much would have been lost; `idle` if a feed had no good new file.",
    ),
    "n_fetched": ("BIGINT", "The number of things that the service answered for."),
    "n_failed": ("BIGINT", "The number that it did not."),
    "n_changed": ("BIGINT", "The number of playlists that were new, changed or gone."),
    "scope": (
        "VARCHAR",
        "What the tag is on: `artist`, `album` or `song` by name; `release` or `track` by id.",
    ),
    "subject": ("VARCHAR", "The key or id of that scope in `tracks`."),
    "origin": ("VARCHAR", "A digest of the playlist or the file that gave the row, and that can correct it."),
    "ended_at": ("TIMESTAMP", "When a correction ended a dated tag (UTC). Null while it holds."),
}

_CONTENT = "raw_title raw_description title description owner train_only track_ids gone fixed_split"


def content_hash(snapshot: Mapping[str, Any]) -> str:
    return digest({name: snapshot[name] for name in _CONTENT.split()})


def _shortened(snapshot: dict[str, Any], deleted: Set[str]) -> dict[str, Any]:
    mended = without_deleted_tracks(snapshot, deleted)
    return snapshot if mended == snapshot else mended | {"content_hash": content_hash(mended)}


def _unmatched(alias: dict[str, Any], deleted: Set[str]) -> dict[str, Any]:
    is_lost = alias["same_as"] and mark_of("track", alias["same_as"]) in deleted
    return alias | {"same_as": None, "method": "no_match"} if is_lost else alias


TRACKS = Table(
    "tracks",
    "A row each time a track's details changed; the latest holds.",
    key=("track_id", "stored_at"),
    columns=columns(
        "track_id stored_at track.title artist artists album isrc duration_ms audio_path artist_key "
        "album_key song_key service album_id album_artist release_key in_catalogue origin",
        _OWN,
    ),
    on_delete=WITH_ITS_TRACK,
    text=Text(own="track_id title artist artists album album_artist audio_path"),
)
TRACK_ALIASES = Table(
    "track_aliases",
    "A row each time a track was matched to another, or found to have no match.",
    key=("track_id", "stored_at"),
    columns=columns("track_id stored_at same_as method", _OWN),
    on_delete=(*WITH_ITS_TRACK, Loses("track", _unmatched)),
    text=NO_TEXT,
)
TAGS = Table(
    "tags",
    "Tags on artists, albums and tracks, as their providers gave them.",
    key=("scope", "subject", "kind", "tag", "provider", "observed_at", "origin"),
    columns=columns("scope subject kind tag provider tag.observed_at words stored_at origin ended_at", _OWN),
    on_delete=(
        *(GoesWithItsScope(scope, "subject") for scope in ("track", "song", "album", "release")),
        GoesWith("tag", "tag"),
        GoesWith("tag", "tag subject"),
    ),
    text=Text(own="tag"),
    is_public=False,
)
TRACK_VALUES = Table(
    "track_values",
    "Numbers about tracks, such as tempo. Of two rows for one time, the later stored holds.",
    key=("track_id", "name", "provider", "observed_at", "stored_at"),
    columns=columns("track_id value.name value.provider value.observed_at stored_at track.value", _OWN),
    on_delete=WITH_ITS_TRACK,
    text=NO_TEXT,
)
ALBUM_LOOKUPS = Table(
    "album_lookups",
    "A row each time a provider answered about an album; the latest holds.",
    key=("provider", "release_key", "stored_at"),
    columns=columns("lookup.provider release_key stored_at lookup.status album_artist fingerprint", _OWN),
    on_delete=(GoesWith("release", "release_key"),),
    text=Text(own="album_artist"),
)
PLAYLIST_FOLLOWERS = Table(
    "playlist_followers",
    "A playlist's number of followers at one time. Of two rows for one time, the later stored holds.",
    key=("source", "playlist_id", "observed_at", "stored_at"),
    columns=columns("source playlist_id count.observed_at stored_at followers", _OWN),
    on_delete=WITH_ITS_PLAYLIST,
    text=Text(own="playlist_id"),
)
PLAYLIST_SNAPSHOTS = Table(
    "playlist_snapshots",
    "A playlist with its tracks at one time. Of two rows for one time, the later stored holds.",
    key=("source", "playlist_id", "observed_at", "stored_at"),
    columns=columns(
        "source playlist_id observed_at stored_at title description raw_title raw_description owner "
        "train_only track_ids content_hash gone fixed_split origin",
        _OWN,
    ),
    on_delete=(*WITH_ITS_PLAYLIST, Loses("track", _shortened)),
    text=Text(own="playlist_id title description raw_title raw_description owner"),
    is_public=False,
)
REFRESHES = Table(
    "refreshes",
    "One row each time a kind of work was done with a service.",
    key=("source", "work", "stored_at"),
    columns=columns("source work stored_at refresh.status detail n_fetched n_failed n_changed", _OWN),
    on_delete=(GoesWith("source", "source"),),
    text=Text(quoted="detail"),
)
