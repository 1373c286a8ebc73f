"""Profiles of the playlists that a connection shows, and the table that keeps them."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.profiles.counting import count_profile
from linernotes.features.profiles.profile import Profile
from linernotes.features.profiles.track_facts import track_facts
from linernotes.features.profiles.vocabulary import vocabulary
from linernotes.runtime.progress import progress
from linernotes.runtime.source_code import source_digest
from linernotes.warehouse.queries import records, sql_file
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import PLAYLIST_PROFILES

_PLAYLISTS_AT_ONCE = 1000
PLAYLISTS_WITH_FACTS = """playlists LEFT JOIN (
    SELECT source, playlist_id, sum(hash(position, facts_hash)) AS facts
    FROM playlist_tracks JOIN profiled_tracks USING (track_id) GROUP BY ALL
) USING (source, playlist_id)"""
"""`playlists` with a hash of their tracks' facts. It needs `read_profiled_tracks` first."""

Key = tuple[str, str]
"""A playlist's source and id."""


def compute_profiles(db: DuckDBPyConnection, playlists: str) -> dict[Key, Profile]:
    """The profile of each row of a relation shaped like `playlists`, from its tracks as they are now."""
    read_profiled_tracks(db, playlists)
    listed = db.sql(f"SELECT source, playlist_id, track_ids FROM {playlists}").to_arrow_table()
    return {(row["source"], row["playlist_id"]): profile for row, profile in _profiles(db, listed)}


def read_profiles(db: DuckDBPyConnection, listed: pa.Table) -> list[Profile]:
    """The stored profile of each row's playlist. One that has changed since, or has none, is profiled now."""
    db.register("asked_profiles", listed.select(["source", "playlist_id"]))
    asked = "playlists SEMI JOIN asked_profiles USING (source, playlist_id)"
    stored = records(
        db, f"FROM playlist_profiles SEMI JOIN ({'FROM ' + asked}) USING (source, playlist_id, content_hash)"
    )
    profiles = {(row["source"], row["playlist_id"]): Profile.from_row(row) for row in stored}
    if len(profiles) < listed.num_rows:
        db.execute(f"""CREATE OR REPLACE TEMP TABLE unprofiled AS
            FROM {asked} ANTI JOIN playlist_profiles USING (source, playlist_id, content_hash)""")
        profiles |= compute_profiles(db, "unprofiled")
    return [
        profiles[key]
        for key in zip(listed["source"].to_pylist(), listed["playlist_id"].to_pylist(), strict=True)
    ]


def update_profiles(store: Store) -> int:
    """Profiles the playlists whose tracks, or whose tracks' facts, have changed. Returns how many."""
    with store.connect() as db:
        read_profiled_tracks(db, "playlists")
        db.execute(
            f"""CREATE TEMP TABLE today AS
            SELECT source, playlist_id, content_hash, track_ids,
                md5(concat(?, content_hash, facts)) AS inputs_hash
            FROM {PLAYLISTS_WITH_FACTS}""",
            [source_digest("features.profiles", "features.text.names")],
        )
        same = "USING (source, playlist_id, inputs_hash)"
        changed = db.sql(f"FROM today ANTI JOIN playlist_profiles {same} ORDER BY ALL").to_arrow_table()
        kept = db.sql(f"FROM playlist_profiles SEMI JOIN today {same}").to_arrow_table()
        fresh, parts = (row | profile.to_row() for row, profile in _profiles(db, changed)), []
        while part := PLAYLIST_PROFILES.rows(islice(fresh, _PLAYLISTS_AT_ONCE)):
            parts.append(part)
    rows = pa.concat_tables([kept.cast(PLAYLIST_PROFILES.schema), *parts])
    store.replace(PLAYLIST_PROFILES, rows.combine_chunks())
    return changed.num_rows


def read_profiled_tracks(db: DuckDBPyConnection, playlists: str) -> None:
    values = sorted({"tempo", *(name for feel in vocabulary().feels.values() for name in feel.values)})
    db.execute(sql_file(__name__, "profiled_tracks"), {"playlists": playlists, "values": values})


def _profiles(db: DuckDBPyConnection, listed: pa.Table) -> Iterator[tuple[dict[str, Any], Profile]]:
    with progress("Profiling playlists", listed.num_rows, "playlists") as bar:
        for start in range(0, listed.num_rows, _PLAYLISTS_AT_ONCE):
            db.register("in_hand", batch := listed.slice(start, _PLAYLISTS_AT_ONCE))
            query = "FROM profiled_tracks WHERE track_id IN (SELECT unnest(track_ids) FROM in_hand)"
            facts = {row["track_id"]: track_facts(row) for row in records(db, query)}
            for row in batch.to_pylist():
                yield row, count_profile([facts[track_id] for track_id in dict.fromkeys(row["track_ids"])])
                bar.update()
