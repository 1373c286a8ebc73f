"""Holds the editors' own captions against their playlists' tracks as they are now."""

from typing import Any

from duckdb import DuckDBPyConnection

from linernotes.features.profiles.profile import Profile
from linernotes.features.profiles.vocabulary import plain
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.checking.claims import Claim, Support
from linernotes.models.captioners.checking.fact_check import FactCheck
from linernotes.warehouse.queries import scalar
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import CAPTION_ISSUES


def fact_check_of(db: DuckDBPyConnection) -> FactCheck:
    """A fact check that knows every artist in the home's tracks."""
    names = scalar(db, "SELECT list(DISTINCT name) FROM (SELECT unnest(artists) AS name FROM tracks)") or ()
    return FactCheck({plain(name) for name in names})


def issues_of(check: FactCheck, caption: Caption, profile: Profile) -> list[Claim]:
    """The caption's claims that the tracks rule out, the surest first."""
    found = {
        claim.name: claim for claim in check.claims(caption, profile) if claim.support is Support.RULED_OUT
    }
    return sorted(found.values(), key=lambda claim: -(claim.sureness or 0))


def find_caption_issues(store: Store) -> int:
    """Stores the editors' claims that the tracks rule out. Returns how many playlists have one."""
    rows: list[dict[str, Any]] = []
    with store.connect() as db:
        check = fact_check_of(db)
        described = db.sql("""SELECT profile.*, coalesce(title, '') AS title, description
            FROM playlists JOIN playlist_profiles AS profile USING (source, playlist_id)
            WHERE description IS NOT NULL""")
        for batch in described.to_arrow_reader(1024):
            for row in batch.to_pylist():
                issues = issues_of(check, Caption(row["title"], row["description"]), Profile.from_row(row))
                key = {"source": row["source"], "playlist_id": row["playlist_id"]}
                rows += [
                    key
                    | {
                        "claim": claim.name,
                        "kind": claim.kind,
                        "reason": claim.reason,
                        "sureness": claim.sureness,
                    }
                    for claim in issues
                ]
    rows.sort(key=lambda row: -row["sureness"])
    store.replace(CAPTION_ISSUES, CAPTION_ISSUES.rows(rows))
    return len({(row["source"], row["playlist_id"]) for row in rows})
