"""Fills `artist_notes` with the notes on a home's artists."""

from linernotes.features.profiles.artist_notes import note_on
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import ARTIST_NOTES


def update_artist_notes(store: Store) -> None:
    with store.connect() as db:
        names = db.sql("SELECT DISTINCT unnest(artists) FROM tracks ORDER BY ALL").fetchall()
    rows = (vars(note) | {"artist": name} for [name] in names if name and (note := note_on(name)))
    store.replace(ARTIST_NOTES, ARTIST_NOTES.rows(rows))
