"""Builds records from the fields of a playlist file, whatever its format."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import Any
from unicodedata import normalize

from linernotes.features.audio.decoding import AUDIO_SUFFIXES
from linernotes.pipelines.sources.files import values
from linernotes.pipelines.sources.files.text_files import STANDARD_INPUT, BadValue
from linernotes.pipelines.sources.records import MAX_TRACKS, Album, Playlist, Track, plain_isrc

VARIOUS = "Various Artists"

_AUDIO_SUFFIXES = tuple(AUDIO_SUFFIXES)
_UNKNOWN = re.compile(r"(?i)[<\[(]?unknown(?: artist| album)[>\])]?|[<\[]unknown[>\]]|undefined")


def build_track(fields: Mapping[str, Any], folder: Path) -> Track:
    """Checks a track's fields and builds it. Relative audio paths start at `folder`."""
    get, filled = fields.get, values.filled
    track_id = values.identifier(filled(get("id")), "id")
    audio = values.path_from(folder, filled(get("audio")), "audio") if "audio" in fields else None
    if audio is None and track_id and track_id.lower().endswith(_AUDIO_SUFFIXES):
        # PlayNTell's playlist.json names a track by its file, and another folder's "1.mp3" is another song.
        track_id, audio = None, values.path_from(folder, fields["id"], "id")
    track = Track(
        id=track_id,
        title=values.text(get("title"), "title"),
        artists=tuple(
            filterfalse(_UNKNOWN.fullmatch, values.texts(get("artists") or get("artist"), "artists"))
        ),
        album=_known(get("album"), "album"),
        # Most files lack these, and asking first is quicker.
        album_artist=_known(get("album_artist"), "album_artist") if "album_artist" in fields else None,
        isrc=plain_isrc(values.text(filled(get("isrc")), "isrc")) if "isrc" in fields else None,
        duration_ms=values.milliseconds(get("duration_ms"), "duration_ms")
        if "duration_ms" in fields
        else None,
        tags=values.labels(get("tags"), "tags")
        + (_year_tag(get("original_year")) or _year_tag(filled(get("year")) or get("release_year"))),
        audio_path=audio,
        values=_values(get("values")) if "values" in fields else (),
        has_no_tags=get("tags") in ([], ""),
    )
    if not (track_id or track.track_id):
        raise BadValue("a track has no id, title, ISRC or audio to name it")
    return track


def _known(given: Any, name: str) -> str | None:
    written = values.text(values.filled(given), name)
    return None if written and _UNKNOWN.fullmatch(written) else written


def _year_tag(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    written = normalize("NFKC", values.text(given, "year") or "")
    year = Album.year_in(re.sub(r"^(\d)[,.' ](?=\d{3}$)", r"\1", written))  # a spreadsheet's 1,999
    return (str(year),) if year else ()


def _values(given: Any) -> tuple[tuple[str, float], ...]:
    if not isinstance(given, Mapping):
        return ()
    numbers = (
        (values.value_name(str(name)), values.number(value, str(name))) for name, value in given.items()
    )
    return tuple((name, number) for name, number in numbers if number is not None)


def build_playlist(fields: Mapping[str, Any], tracks: Sequence[Track], name: str | None = None) -> Playlist:
    """Checks a playlist's fields and builds it. Without an id, it is known by `name`: a title or a file's."""
    check_length(len(tracks))
    stated = values.identifier(fields.get("id"), "id")
    if (playlist_id := stated or values.identifier(name, "id")) is None:
        raise BadValue("the playlist has no id")
    return Playlist(
        id=playlist_id,
        tracks=tuple(tracks),
        title=values.text(fields.get("title"), "title", strip=False),
        description=values.text(fields.get("description"), "description", strip=False),
        owner=values.text(values.filled(fields.get("owner")), "owner"),
        observed_at=values.moment(values.filled(fields.get("snapshot_date")), "snapshot_date"),
        train_only=values.boolean(fields.get("train_only"), "train_only"),
        followers=values.count(fields.get("followers"), "followers"),
        id_is_made_up=not stated,
    )


def check_length(n_tracks: int) -> None:
    if n_tracks > MAX_TRACKS:
        raise BadValue(f"the playlist has more than {MAX_TRACKS:,} tracks. Import a catalogue with --tracks")


def named_track(artist: str | None, title: str | None, **fields: Any) -> Track:
    """Builds a track from a title and a credit that is one line of text."""
    return build_track({"artists": credited(artist), "title": title, **fields}, Path())


def credited(credit: str | None) -> list[str]:
    """Splits a credit into names, at "feat." and semicolons only."""
    return re.split(r"(?i)\s(?:feat\.?|ft\.|featuring)\s|;", values.text(credit, "artist") or "")


def numbered_apart(names: Iterable[str]) -> Iterator[str]:
    """Ids for playlists that have only names. The second "Mix" becomes "Mix (2)"."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"


def name_of_file(path: Path) -> str:
    return "playlist" if path == STANDARD_INPUT else Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
