"""A small world across all three stand-ins, and what a home should hold after refreshing from it."""

from linernotes.warehouse.checks import duplicate_keys
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import TABLES
from tests.standins.spotify import spotify_track

FEATURES = ("audio_embeddings", "tag_embeddings")
_VIEWS = (
    "playlist_history", "playlist_tracks", "tracks", "track_aliases", "previews", "audio_embeddings",
    "album_lookups", "track_tags", "track_coverage", "dataset",
)  # fmt: skip


def populate(deezer, spotify, discogs):
    """Returns the settings that reach them."""
    for number in range(36):
        deezer.add_track(number, preview=number % 9 != 0, isrc=f"XX00000000{number:02}")
    for number in range(6):
        deezer.add_playlist(number + 1, range(4 * number, 4 * number + 8), description=f"Songs {number}")
    items = [
        spotify_track(f"s{n}", f"Song {n}", isrc=f"XX00000000{n:02}" if n % 2 else None)
        for n in range(24, 40)
    ]
    spotify.add_playlist("abc", items)
    for number in range(0, 12, 2):
        discogs.add_release("Unit", f"Album {number}", str(1990 + number))
    return {"deezer": deezer.settings(), "spotify": spotify.settings(), "discogs": discogs.settings()}


def contents(cli):
    """Every row but for its times, once it is sure that no table has a key twice."""
    with Store(cli.home).connect() as db:
        assert not [table.name for table in TABLES if duplicate_keys(db, table).num_rows]
        timeless = "COLUMNS(lambda name: name NOT SIMILAR TO '.*_at|valid_.*')"
        return {view: db.execute(f"SELECT {timeless} FROM {view} ORDER BY ALL").fetchall() for view in _VIEWS}
