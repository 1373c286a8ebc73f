"""Works out all that a deletion will remove, before anything is removed."""

from collections.abc import Iterable
from typing import Any

from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from linernotes.errors import LinernotesError
from linernotes.features.text.names import name_key
from linernotes.pipelines.ingest.barrier import mark_of
from linernotes.warehouse.queries import records, scalar

_TEXTS_OF_A_PLAYLIST = "[playlist_id, title, description, raw_title, raw_description]"


class Plan(BaseModel):
    summary: str = ""
    purge: bool = False
    marks: set[str] = set()
    """Of the rows that go."""
    lasting: list[dict[str, Any]] = []
    """Rows for `deletions`."""
    changed_playlists: set[tuple[str, str]] = set()
    """Those that go or change, by source and id. What was derived from them goes."""
    deleted_playlist_ids: set[str] = set()
    deleted_track_ids: set[str] = set()
    source: str | None = None
    texts: set[str] = set()
    """For a purge: what no file may keep."""
    runs_to_remove: list[str] = []
    rebuildable_runs: list[str] = []

    def bar(self, mark: str, **hidden: str | None) -> None:
        self.marks.add(mark)
        self.lasting.append({"deleted": mark, "is_purged": self.purge, **hidden})

    def keep_no_trace_of(self, texts: Iterable[str | None]) -> None:
        self.texts |= {text for text in texts if text and self.purge}


def plan_playlist(db: DuckDBPyConnection, playlist_id: str, source: str | None, purge: bool) -> Plan:
    """Without a source, it goes from each, since one id is one playlist in all of them."""
    plan = Plan(purge=purge)
    _choose_playlists(db, plan, "playlist_id = $1 AND source = coalesce($2, source)", playlist_id, source)
    if not plan.changed_playlists:
        raise LinernotesError(f"There is no playlist {playlist_id!r}" + f" in {source!r}" * bool(source))
    for each in plan.changed_playlists:
        plan.bar(mark_of("playlist", *each))
    if purge:
        _choose_tracks_of_no_other_playlist(db, plan)
    sources = ", ".join(sorted(name for name, _ in plan.changed_playlists))
    plan.summary = (
        f"the playlist {playlist_id!r} in {sources}, with its history and captions{_own_tracks(plan)}"
    )
    return plan


def plan_source(db: DuckDBPyConnection, source: str, purge: bool) -> Plan:
    plan = Plan(purge=purge, source=source, marks={mark_of("source", source)})
    _choose_playlists(db, plan, "source = $1", source)
    if not plan.changed_playlists:
        known = scalar(db, "SELECT list(DISTINCT source ORDER BY source) FROM stored.playlist_snapshots")
        raise LinernotesError(
            f"There is no source {source!r}. The sources are: {', '.join(known or ['none'])}"
        )
    for each in plan.changed_playlists if purge else ():
        plan.bar(mark_of("playlist", *each))
    _choose_tracks_of_no_other_playlist(db, plan)
    count = len(plan.changed_playlists)
    plan.summary = (
        f"the {count:,} playlists of {source!r}, with their history and captions{_own_tracks(plan)}"
    )
    return plan


def plan_track(db: DuckDBPyConnection, track_id: str, purge: bool) -> Plan:
    plan, tables = Plan(purge=purge), ("tracks", "audio_embeddings", "track_values")
    if not any(
        scalar(db, f"SELECT count(*) FROM stored.{table} WHERE track_id = ?", track_id) for table in tables
    ):
        raise LinernotesError(f"There is no track {track_id!r}")
    db.execute("CREATE TEMP TABLE going AS SELECT ? AS track_id", [track_id])
    _choose_tracks(db, plan)
    plan.bar(mark_of("track", track_id))
    _note_holders(
        db, plan, "FROM going UNION SELECT track_id FROM track_aliases WHERE same_as IN (FROM going)"
    )
    count = len(plan.changed_playlists)
    plan.summary = f"the track {track_id!r}, with its tags, values and vectors, from {count:,} playlists"
    return plan


def plan_tag(db: DuckDBPyConnection, tag: str, track_id: str | None, artist: str | None, purge: bool) -> Plan:
    """From every track, from one, or from an artist and their tracks."""
    plan, tag, subject = Plan(purge=purge), tag.lower(), track_id or name_key(artist)
    db.execute(
        f"""CREATE TEMP TABLE tagged AS SELECT DISTINCT track_id FROM track_tags JOIN tracks USING (track_id)
        WHERE lower(tag) = $1 AND coalesce($2 = {"track_id" if track_id else "artist_key"}, $2 IS NULL)""",
        [tag, subject],
    )
    tracks = scalar(db, "SELECT list(track_id) FROM tagged") or []
    stored = (
        "SELECT list(DISTINCT tag) FROM stored.tags WHERE lower(tag) = ? AND subject = coalesce(?, subject)"
    )
    if not ((spellings := scalar(db, stored, tag, subject)) or tracks):
        raise LinernotesError(f"There is no tag {tag!r}" + f" on {track_id or artist!r}" * bool(subject))
    if subject:  # a track would still inherit it from its album or its artist
        for each in {subject, *tracks}:
            plan.bar(mark_of("tag", tag, each), **({"track_id": each, "tag": tag} if each in tracks else {}))
    else:
        is_audios = scalar(db, "SELECT count(*) FROM audio_tag_names WHERE lower(tag) = ?", tag)
        plan.bar(mark_of("tag", tag), tag=tag if is_audios else None)
        words = """SELECT list(word) FROM (SELECT unnest(words) AS word FROM stored.tags WHERE lower(tag) = $1
            EXCEPT SELECT unnest(words) FROM stored.tags WHERE lower(tag) != $1
            EXCEPT SELECT unnest(words) FROM audio_tag_names)"""
        plan.marks |= {mark_of("word", word) for word in scalar(db, words, tag) or ()}
        plan.keep_no_trace_of(spellings or ())
    _note_holders(db, plan, "FROM tagged")
    plan.summary = (
        f"the tag {tag!r} from {len(tracks):,} tracks, in {len(plan.changed_playlists):,} playlists"
    )
    return plan


def _choose_playlists(db: DuckDBPyConnection, plan: Plan, condition: str, *parameters: str | None) -> None:
    db.execute(f"CREATE TEMP TABLE chosen AS FROM stored.playlist_snapshots WHERE {condition}", parameters)
    plan.changed_playlists = set(db.sql("SELECT DISTINCT source, playlist_id FROM chosen").fetchall())
    plan.deleted_playlist_ids = {playlist_id for _, playlist_id in plan.changed_playlists}
    plan.keep_no_trace_of(
        scalar(db, f"SELECT list_distinct(flatten(list({_TEXTS_OF_A_PLAYLIST}))) FROM chosen") or ()
    )


def _choose_tracks_of_no_other_playlist(db: DuckDBPyConnection, plan: Plan) -> None:
    db.execute("""CREATE TEMP TABLE going AS
        WITH staying AS (
            SELECT unnest(track_ids) AS track_id
            FROM stored.playlist_snapshots ANTI JOIN chosen USING (source, playlist_id)
            UNION SELECT track_id FROM tracks WHERE in_catalogue
        ), own AS (SELECT unnest(track_ids) AS track_id FROM chosen)
        (FROM own UNION SELECT same_as FROM track_aliases SEMI JOIN own USING (track_id)
            WHERE same_as NOTNULL)
        EXCEPT (FROM staying UNION SELECT same_as FROM track_aliases SEMI JOIN staying USING (track_id))""")
    _choose_tracks(db, plan)


def _choose_tracks(db: DuckDBPyConnection, plan: Plan) -> None:
    """Those in the table `going`. Tags that name one by its title go too, unless a namesake stays."""
    plan.deleted_track_ids = set(scalar(db, "SELECT list(track_id) FROM going") or ())
    plan.marks |= {mark_of("track", each) for each in plan.deleted_track_ids}
    songs = """SELECT list(DISTINCT song_key) FROM stored.tracks SEMI JOIN going USING (track_id)
        ANTI JOIN (FROM tracks ANTI JOIN going USING (track_id)) USING (song_key)"""
    plan.marks |= {mark_of("song", key) for key in scalar(db, songs) or () if key}
    for row in records(
        db, "SELECT track_id, title, audio_path FROM stored.tracks SEMI JOIN going USING (track_id)"
    ):
        plan.keep_no_trace_of(row.values())


def _note_holders(db: DuckDBPyConnection, plan: Plan, tracks: str) -> None:
    query = f"""SELECT DISTINCT source, playlist_id
        FROM (SELECT source, playlist_id, unnest(track_ids) AS track_id FROM stored.playlist_snapshots)
        WHERE track_id IN ({tracks})"""
    plan.changed_playlists = set(db.sql(query).fetchall())


def _own_tracks(plan: Plan) -> str:
    return f", and {len(plan.deleted_track_ids):,} tracks that no other playlist has" * bool(
        plan.deleted_track_ids
    )
