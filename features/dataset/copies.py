"""Finds the playlists that hold mostly the same songs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import pyarrow as pa
from duckdb import DuckDBPyConnection

from linernotes.warehouse.queries import sql_file

COPY_PERCENT = 60
"""Copies share more than this much of all the songs in either. Distinct editorial playlists reach 52."""
_SONGS_PER_SPARE = 16


def create_songs(db: DuckDBPyConnection, playlists: pa.Table) -> None:
    """Makes the temporary table `songs` for these playlists, which it registers as `compared`.

    Tracks are one song if they are matched, or have the same ISRC, or the same artist and title.
    """
    db.register("compared", playlists)
    db.execute(sql_file(__name__, "songs"))


def find_originals(db: DuckDBPyConnection, playlists: pa.Table) -> dict[str, str]:
    """Maps the id of each playlist that has copies to the id in its group that was stored first."""
    create_songs(db, playlists.select(["source", "playlist_id"]))
    listed = db.sql("""SELECT playlist_id, songs, dense_rank() OVER (ORDER BY since, playlist_id) AS arrival
        FROM songs JOIN (
            SELECT playlist_id, min(stored_at) AS since FROM stored.playlist_snapshots GROUP BY playlist_id
        ) USING (playlist_id) ORDER BY len(songs), arrival""").to_arrow_table()
    arrivals = listed["arrival"].to_pylist()
    ids = dict(zip(arrivals, listed["playlist_id"].to_pylist(), strict=True))
    groups = group_copies(zip(arrivals, (songs.as_py() for songs in listed["songs"]), strict=True))
    return {ids[member]: ids[first] for member, first in groups.items()}


def group_copies(playlists: Iterable[tuple[int, Sequence[int]]]) -> dict[int, int]:
    """Maps each number that has a copy to the lowest in its group. A copy of a copy is in the group.

    Takes numbered playlists from the shortest up, each with its songs from the rarest up. Two copies must
    meet among their rarest songs (prefix filtering), so a hit that thousands hold is not looked up.
    """
    groups: dict[int, list[int]] = {}  # members share one list, whose first stands for the group
    # By song and then by group, so that a thousand copies are met once and not a thousand times.
    index: dict[int, dict[int, list[Sequence[int]]]] = defaultdict(dict)
    for number, songs in playlists:
        size, held = len(songs), set(songs)
        groups.setdefault(number, [number])
        # Each spare song in a prefix is one more that copies must meet in, which rules out chance meetings.
        spare, too_few = size // _SONGS_PER_SPARE, COPY_PERCENT * size // 100
        found = [index[song] for song in songs[: size - too_few + spare] if song in index]
        meetings = Counter(group for by_group in found for group in by_group)
        for group, count in meetings.items():
            if count > too_few // _SONGS_PER_SPARE and groups[group] is not groups[number]:
                others = (other for by_group in found for other in by_group.get(group, ()))
                if any(_are_copies(held, other) for other in others):
                    smaller, larger = sorted((groups[number], groups[group]), key=len)
                    larger += smaller
                    groups |= dict.fromkeys(smaller, larger)
        # All that follow are as long or longer, and so must share more of this one.
        too_few = 2 * COPY_PERCENT * size // (100 + COPY_PERCENT)
        for song in songs[: size - too_few + spare]:
            index[song].setdefault(groups[number][0], []).append(songs)
    lowest = {first: min(group) for first, group in groups.items() if first == group[0] and len(group) > 1}
    return {member: lowest[group[0]] for member, group in groups.items() if len(group) > 1}


def _are_copies(songs: set[int], others: Sequence[int]) -> bool:
    shared = len(songs.intersection(others))
    return 100 * shared > COPY_PERCENT * (len(songs) + len(others) - shared)
