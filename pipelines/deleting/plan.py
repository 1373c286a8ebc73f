"""Works out all that a deletion will remove, before anything is removed."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection
from pydantic import BaseModel

from linernotes.errors import LinernotesError
from linernotes.features.text.names import name_key
from linernotes.pipelines.deleting.content import Contents, content_rows, contents_of, recorded_contents
from linernotes.pipelines.sources.services.deezer import is_id
from linernotes.warehouse.catalog import read_files
from linernotes.warehouse.deletion import mark_of
from linernotes.warehouse.erasing import every_file
from linernotes.warehouse.layout import Layout
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.tables import CAPTION_REVIEWS, PLAYLIST_SNAPSHOTS, TAGS, TRACKS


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
    fetched_track_ids: set[str] = set()
    """Those of them whose previews we may have kept."""
    source: str | None = None
    track_id: str | None = None
    texts: set[str] = set()
    """For a purge: what no file may keep."""
    is_text_lost: bool = False
    """Whether some of it was deleted and vacuumed before, so that only logs and history may have it."""
    headings: set[str] = set()
    """The titles, descriptions or tag of what was named. The user is told if one stays elsewhere."""
    own_texts: set[str] = set()
    """Those of `texts` that nothing which stays has too. A row or a model that quotes one goes."""
    own_words: set[str] = set()
    """The same for their words, since a model that learned a text may repeat a part of it."""
    unknowing_runs: set[str] = set()
    """The runs that surely learned none of it."""
    runs_to_remove: list[str] = []
    rebuildable_runs: list[str] = []

    def bar(self, mark: str, **hidden: str | None) -> None:
        self.marks.add(mark)
        self.lasting.append({"deleted": mark, "is_purged": self.purge, **hidden})

    def rows_of(self, table: str) -> str:
        """The relation to search for a table. For a purge it includes the rows that replaced files hold."""
        return f"ever_{table}" if self.purge else f"stored.{table}"


def make_plan(db: DuckDBPyConnection, layout: Layout, named: dict[str, str], purge: bool) -> Plan:
    """Plans the deletion of what is named, as by the flags of `delete`."""
    for table in (PLAYLIST_SNAPSHOTS, TRACKS, TAGS, CAPTION_REVIEWS):  # for `Plan.rows_of`
        rows = read_files(db, table, every_file(layout, table.name))
        db.execute(f"CREATE TEMP VIEW ever_{table.name} AS {rows}")
    if "tag" in named:
        return plan_tag(db, named["tag"], named.get("track"), named.get("artist"), purge)
    if "playlist" in named:
        return plan_playlist(db, named["playlist"], named.get("source"), purge)
    if "track" in named:
        return plan_track(db, named["track"], purge)
    return plan_source(db, named["source"], purge)


def plan_playlist(db: DuckDBPyConnection, playlist_id: str, source: str | None, purge: bool) -> Plan:
    """Plans the deletion of a playlist. Without a source, it goes from every source."""
    plan = Plan(purge=purge, deleted_playlist_ids={playlist_id})
    _choose_playlists(db, plan, "playlist_id = $1 AND source = coalesce($2, source)", playlist_id, source)
    marks = {mark_of("playlist", *each) for each in plan.changed_playlists}
    if purge:
        plan.texts.add(playlist_id)
        # Only digests tell in which source it was, if nothing is left of that.
        query = """SELECT list(DISTINCT of_playlist) FROM stored.deletions
            WHERE deleted = $1 AND of_source = coalesce($2, of_source)"""
        named = {
            mark_of("playlist", each, playlist_id) for each in ([source] if source else _sources(db, plan))
        }
        earlier = {mark for mark in named if _was_deleted(db, mark)}
        earlier.update(
            scalar(db, query, mark_of("id", playlist_id), source and mark_of("source", source)) or ()
        )
        plan.is_text_lost, marks = not earlier <= marks, marks | earlier
    if not marks:
        raise LinernotesError(f"There is no playlist {playlist_id!r}" + f" in {source!r}" * bool(source))
    for mark in marks:
        plan.bar(mark)
    _record_content(db, plan, marks, takes_tracks=purge)
    places = ", ".join(sorted(name for name, _ in plan.changed_playlists))
    plan.summary = (
        f"the playlist {playlist_id!r}{f' in {places}' * bool(places)}, with its history and captions"
    )
    plan.summary += _own_tracks(plan)
    return plan


def plan_source(db: DuckDBPyConnection, source: str, purge: bool) -> Plan:
    plan = Plan(purge=purge, source=source, marks={own := mark_of("source", source)})
    _choose_playlists(db, plan, "source = $1", source)
    playlists = {mark_of("playlist", *each) for each in plan.changed_playlists}
    playlists |= {playlist for playlist, _ in recorded_contents(db, [own])} if purge else set()
    if not playlists:
        known = _sources(db, plan)
        raise LinernotesError(
            f"There is no source {source!r}. The sources are: {', '.join(known or ['none'])}"
        )
    for mark in playlists if purge else ():
        plan.bar(mark)
    _record_content(db, plan, playlists, takes_tracks=True)
    plan.summary = (
        f"the {len(playlists):,} playlists of {source!r}, with their history and captions{_own_tracks(plan)}"
    )
    return plan


def plan_track(db: DuckDBPyConnection, track_id: str, purge: bool) -> Plan:
    plan = Plan(purge=purge, track_id=track_id)
    tables = (plan.rows_of("tracks"), "stored.audio_embeddings", "stored.track_values")
    is_held = any(
        scalar(db, f"SELECT count(*) FROM {table} WHERE track_id = ?", track_id) for table in tables
    )
    if not (is_held or (purge and _was_deleted(db, mark_of("track", track_id)))):
        raise LinernotesError(f"There is no track {track_id!r}")
    plan.is_text_lost = not is_held
    db.execute("CREATE TEMP TABLE going AS SELECT ? AS track_id", [track_id])
    songs = _choose_tracks(db, plan)
    _note_headings(db, plan, f"SELECT title FROM {tables[0]} SEMI JOIN going USING (track_id)")
    for mark in (mark_of("track", track_id), *(songs if purge else ())):
        plan.bar(mark)
    _note_holders(
        db, plan, "FROM going UNION SELECT track_id FROM track_aliases WHERE same_as IN (FROM going)"
    )
    count = len(plan.changed_playlists)
    plan.summary = f"the track {track_id!r}, with its tags, values and vectors, from {count:,} playlists"
    return plan


def plan_tag(db: DuckDBPyConnection, tag: str, track_id: str | None, artist: str | None, purge: bool) -> Plan:
    """Plans the deletion of a tag: from every track, from one, or from an artist and their tracks."""
    plan, subject = Plan(purge=purge), track_id or name_key(artist)
    # Marks are of Python's lower case and views of DuckDB's, which differ for İ and a final Σ.
    lowered, tag, tags = {tag.lower()}, scalar(db, "SELECT lower(?)", tag), plan.rows_of("tags")
    db.execute(
        f"""CREATE TEMP TABLE tagged AS SELECT DISTINCT track_id FROM track_tags JOIN tracks USING (track_id)
        WHERE lower(tag) = $1 AND coalesce($2 = {"track_id" if track_id else "artist_key"}, $2 IS NULL)""",
        [tag, subject],
    )
    tracks = scalar(db, "SELECT list(track_id) FROM tagged") or []
    query = f"SELECT list(DISTINCT tag) FROM {tags} WHERE lower(tag) = ? AND subject = coalesce(?, subject)"
    spellings = scalar(db, query, tag, subject) or []
    lowered |= {tag, *map(str.lower, spellings)}
    if not (spellings or tracks or (purge and _was_deleted(db, mark_of("tag", tag)))):
        raise LinernotesError(f"There is no tag {tag!r}" + f" on {track_id or artist!r}" * bool(subject))
    if subject:  # a track would still inherit it from its album or its artist
        for each in {subject, *tracks}:
            for spelling in lowered:
                hidden = {"track_id": each, "tag": tag} if each in tracks else {}
                plan.bar(mark_of("tag", spelling, each), **hidden)
    else:
        is_audios = scalar(db, "SELECT count(*) FROM audio_tag_names WHERE lower(tag) = ?", tag)
        for spelling in lowered:
            plan.bar(mark_of("tag", spelling), tag=tag if is_audios else None)
        _choose_words_of_no_other_tag(db, plan, "lower(tag) = $1", tag)
        if purge:
            plan.marks |= {mark_of("purged tag", spelling) for spelling in lowered}
            plan.texts, plan.headings = {tag, *spellings}, {tag, *spellings}
    if purge:  # a model may have learned it from a track that no longer has it
        db.execute(
            """INSERT INTO tagged SELECT DISTINCT track_id FROM (
                SELECT track_id, unnest([track_id, song_key, album_key, release_key, artist_key]) AS subject
                FROM ever_tracks
            ) SEMI JOIN (FROM ever_tags WHERE lower(tag) = ?) USING (subject)""",
            [tag],
        )
    _note_holders(db, plan, "FROM tagged")
    plan.summary = (
        f"the tag {tag!r} from {len(tracks):,} tracks, in {len(plan.changed_playlists):,} playlists"
    )
    return plan


def _sources(db: DuckDBPyConnection, plan: Plan) -> list[str]:
    snapshots = plan.rows_of("playlist_snapshots")
    return scalar(db, f"SELECT list(DISTINCT source ORDER BY source) FROM {snapshots}") or []


def _was_deleted(db: DuckDBPyConnection, mark: str) -> bool:
    """Whether it was deleted before. Delta's log and Dagster's history may still quote it."""
    return bool(scalar(db, "SELECT count(*) FROM stored.deletions WHERE deleted = ?", mark))


def _choose_playlists(db: DuckDBPyConnection, plan: Plan, condition: str, *parameters: str | None) -> None:
    snapshots = plan.rows_of("playlist_snapshots")
    db.execute(f"CREATE TEMP TABLE chosen AS FROM {snapshots} WHERE {condition}", parameters)
    plan.changed_playlists = set(db.sql("SELECT DISTINCT source, playlist_id FROM chosen").fetchall())
    plan.deleted_playlist_ids |= {playlist_id for _, playlist_id in plan.changed_playlists}
    _note_headings(db, plan, "SELECT unnest([title, description]) FROM chosen")


def _note_headings(db: DuckDBPyConnection, plan: Plan, query: str) -> None:
    if plan.purge:
        plan.headings = {text for (text,) in db.sql(query).fetchall() if text}


def _record_content(db: DuckDBPyConnection, plan: Plan, playlists: set[str], takes_tracks: bool) -> None:
    """Adds the digests of what the chosen playlists hold, and held when they were deleted before."""
    # An approved caption counts, since a CMS may hand it back as the playlist's own.
    approved = f"FROM {plan.rows_of('caption_reviews')} WHERE decision = 'approved'"
    shown = f"(FROM {plan.rows_of('playlist_snapshots')} UNION ALL BY NAME {approved})"
    contents = contents_of(db, f"{shown} SEMI JOIN chosen USING (source, playlist_id)")
    owners_of = {
        key: (mark_of("playlist", *key), mark_of("source", key[0])) for key in plan.changed_playlists
    }
    for (_, playlist_id), owners in owners_of.items():
        contents[owners].add(mark_of("id", playlist_id))
    own = db.sql("SELECT DISTINCT source, playlist_id, unnest(track_ids) FROM chosen").fetchall()
    tracks = {track_id for *_, track_id in own}
    earlier = recorded_contents(db, playlists if plan.purge else ())
    held: Contents = defaultdict(set)
    for source, playlist_id, track_id in own if earlier or not takes_tracks else ():
        held[owners_of[source, playlist_id]].add(mark_of("held", track_id))
    for owners, marks in (earlier if takes_tracks else held).items():
        plan.is_text_lost |= plan.purge and not marks <= contents[owners] | held[owners]
        contents[owners] |= marks
    if recorded := set().union(*earlier.values()):
        known = scalar(db, "SELECT list(DISTINCT track_id) FROM ever_tracks") or ()
        tracks |= {each for each in known if mark_of("held", each) in recorded}
    others = """(FROM stored.playlist_snapshots
        UNION ALL BY NAME FROM stored.caption_reviews WHERE decision = 'approved'
    ) ANTI JOIN chosen USING (source, playlist_id)"""
    staying = set().union(*contents_of(db, others).values()) if plan.purge else set()
    plan.lasting += content_rows(contents, plan.purge, staying)
    if takes_tracks:
        _choose_tracks_of_no_other_playlist(db, plan, tracks)


def _choose_tracks_of_no_other_playlist(db: DuckDBPyConnection, plan: Plan, tracks: set[str]) -> None:
    db.register("own", pa.table({"track_id": pa.array(tracks, pa.string())}))
    db.execute("""CREATE TEMP TABLE going AS
        WITH staying AS (
            SELECT unnest(track_ids) AS track_id
            FROM stored.playlist_snapshots ANTI JOIN chosen USING (source, playlist_id)
            UNION SELECT track_id FROM tracks WHERE in_catalogue
        )
        (FROM own UNION SELECT same_as FROM track_aliases SEMI JOIN own USING (track_id)
            WHERE same_as NOTNULL)
        EXCEPT (FROM staying UNION SELECT same_as FROM track_aliases SEMI JOIN staying USING (track_id))""")
    _choose_tracks(db, plan)


def _choose_tracks(db: DuckDBPyConnection, plan: Plan) -> set[str]:
    """Adds the tracks in the table `going` to the plan.

    Returns the marks of their titles, which tags may name them by. Such tags go too, unless a namesake stays.
    In a purge so do those of an album that has no track left. A plain delete records such albums for it.
    """
    plan.deleted_track_ids = set(scalar(db, "SELECT list(track_id) FROM going") or ())
    plan.marks |= {mark_of("track", each) for each in plan.deleted_track_ids}
    fetched = "SELECT list(track_id) FROM tracks SEMI JOIN going USING (track_id) WHERE service = 'deezer'"
    plan.fetched_track_ids = set(filter(is_id, scalar(db, f"{fetched} AND audio_path ISNULL") or ()))
    rows = f"{plan.rows_of('tracks')} SEMI JOIN going USING (track_id)"

    def orphaned(scope: str, staying: str) -> set[str]:
        query = f"""SELECT list(DISTINCT {scope}_key) FROM {rows}
            ANTI JOIN (FROM {staying} ANTI JOIN going USING (track_id)) USING ({scope}_key)"""
        return {mark_of(scope, key) for key in scalar(db, query) or () if key}

    credits = f"""SELECT list(name) FROM (SELECT unnest(artists) AS name FROM {rows}
        EXCEPT SELECT unnest(artists) FROM tracks ANTI JOIN going USING (track_id))"""
    plan.marks |= {mark_of("credit", name) for name in scalar(db, credits) or ()}
    plan.marks |= (songs := orphaned("song", "tracks"))
    albums = orphaned("album", "stored.tracks") | orphaned("release", "stored.tracks")
    owner = mark_of("albums of", plan.source, plan.track_id)
    if plan.purge:
        owners = [owner, *(mark_of("albums of", mark) for mark in plan.marks)]
        if earlier := set().union(*recorded_contents(db, owners).values()):
            query = (
                "SELECT DISTINCT album_key, release_key FROM stored.tracks ANTI JOIN going USING (track_id)"
            )
            for album, release in db.sql(query).fetchall():
                earlier -= {mark_of("album", album), mark_of("release", release)}
        plan.marks |= albums | earlier
        plan.texts |= plan.deleted_track_ids
        goes = "md5(concat_ws(chr(31), scope, subject))[:16] IN (SELECT unnest($1::VARCHAR[]))"
        _choose_words_of_no_other_tag(db, plan, goes, list(plan.marks))
    else:
        recorded = {(owner, mark) for mark in albums}
        if plan.source:  # the purge may name one of its playlists
            recorded |= {pair for pair in _albums_of_playlists(db) if pair[1] in albums}
        plan.lasting += [{"deleted": mark, "is_purged": False, "of_playlist": of} for of, mark in recorded]
    return songs


def _albums_of_playlists(db: DuckDBPyConnection) -> Iterator[tuple[str, str]]:
    query = """SELECT DISTINCT source, playlist_id, album_key, release_key
        FROM (SELECT source, playlist_id, unnest(track_ids) AS track_id FROM chosen)
        JOIN stored.tracks USING (track_id)"""
    for source, playlist_id, album, release in db.sql(query).fetchall():
        owner = mark_of("albums of", mark_of("playlist", source, playlist_id))
        yield from ((owner, mark_of("album", album)), (owner, mark_of("release", release)))


def _choose_words_of_no_other_tag(db: DuckDBPyConnection, plan: Plan, goes: str, parameter: object) -> None:
    query = f"""SELECT list(word) FROM (SELECT unnest(words) AS word FROM {plan.rows_of("tags")} WHERE {goes}
        EXCEPT SELECT unnest(words) FROM stored.tags WHERE NOT ({goes})
        EXCEPT SELECT unnest(words) FROM audio_tag_names)"""
    plan.marks |= {mark_of("word", word) for word in scalar(db, query, parameter) or ()}


def _note_holders(db: DuckDBPyConnection, plan: Plan, tracks: str) -> None:
    snapshots = plan.rows_of("playlist_snapshots")
    query = f"""SELECT DISTINCT source, playlist_id
        FROM (SELECT source, playlist_id, unnest(track_ids) AS track_id FROM {snapshots})
        WHERE track_id IN ({tracks})"""
    plan.changed_playlists = set(db.sql(query).fetchall())


def _own_tracks(plan: Plan) -> str:
    count = len(plan.deleted_track_ids)
    return f", and {count:,} tracks that no other playlist has" if count else ""
