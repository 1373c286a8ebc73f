"""Holds the editors' own captions against their playlists' tracks as they are now."""

from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.features.profiles.profile import Profile
from linernotes.features.profiles.vocabulary import plain
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.claims import Claim, Support
from linernotes.models.captioners.checking.fact_check import FactCheck
from linernotes.runtime.digest import digest
from linernotes.warehouse.memos import Memo
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import CAPTION_ISSUES


class _Artists:
    """The artists in the home's tracks. It notes digests of the names that it is asked about."""

    def __init__(self, db: DuckDBPyConnection) -> None:
        names = scalar(db, "SELECT list(DISTINCT name) FROM (SELECT unnest(artists) AS name FROM tracks)")
        self.digests, self.answers = {digest(plain(name)) for name in names or ()}, dict[str, bool]()

    def __contains__(self, name: object) -> bool:
        return self.answers.setdefault(key := digest(name), key in self.digests)


def fact_check_of(db: DuckDBPyConnection) -> FactCheck:
    """A fact check that knows every artist in the home's tracks."""
    return FactCheck(_Artists(db))


def issues_of(check: FactCheck, caption: Caption, profile: Profile) -> list[Claim]:
    """The caption's claims that the tracks rule out, the surest first."""
    found = {
        claim.name: claim for claim in check.claims(caption, profile) if claim.support is Support.RULED_OUT
    }
    return sorted(found.values(), key=lambda claim: -(claim.sureness or 0))


def find_caption_issues(store: Store) -> int:
    """Stores the editors' claims that the tracks rule out. Returns how many playlists have one.

    A caption without one is read again only if it, its profile, or an answer about an artist has changed.
    """
    rows: list[dict[str, Any]] = []
    memo = Memo(store.layout, "sound-captions")
    described = """SELECT profile.*, coalesce(title, '') AS title, description,
            md5([title, description, inputs_hash]::VARCHAR) AS seen
        FROM playlists JOIN playlist_profiles AS profile USING (source, playlist_id)
        WHERE description IS NOT NULL"""
    with store.connect() as db:
        artists, before = _Artists(db), memo.read() or {}
        check, sound = FactCheck(artists), {}
        for [seen] in db.sql(f"SELECT seen FROM ({described})").fetchall():
            if seen in before and all((name in artists.digests) == was for name, was in before[seen].items()):
                sound[seen] = before[seen]
        db.register("sound", pa.table({"seen": pa.array(list(sound), pa.string())}))
        for batch in db.sql(f"FROM ({described}) ANTI JOIN sound USING (seen)").to_arrow_reader(1024):
            for row in batch.to_pylist():
                artists.answers = {}
                issues = issues_of(check, Caption(row["title"], row["description"]), Profile.from_row(row))
                key = {"source": row["source"], "playlist_id": row["playlist_id"]}
                rows += [key | vars(claim) | {"claim": claim.name} for claim in issues]
                if not issues:
                    sound[row["seen"]] = artists.answers
    memo.write(sound)
    rows.sort(key=lambda row: -row["sureness"])
    store.replace(CAPTION_ISSUES, CAPTION_ISSUES.rows(rows))
    return len({(row["source"], row["playlist_id"]) for row in rows})
