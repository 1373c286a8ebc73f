"""The artist distribution of a playlist."""

from duckdb import DuckDBPyConnection

from linernotes.warehouse.queries import sql_file

N_ARTIST_SHARES = 10


def create_artist_shares(db: DuckDBPyConnection, playlists: str) -> None:
    """Makes the temporary table `artist_shares` for a relation shaped like `playlists`."""
    query = sql_file(__name__, "artist_shares")
    db.execute(
        f"CREATE OR REPLACE TEMP TABLE artist_shares AS {query}",
        {"playlists": playlists, "length": N_ARTIST_SHARES},
    )
