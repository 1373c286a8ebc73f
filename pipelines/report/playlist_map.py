"""The map of playlists, on which alike ones lie near each other. It reads the temporary table `standings`."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection

from linernotes.features.profiles.vocabulary import vocabulary
from linernotes.models.audit.maps import lay_out
from linernotes.warehouse.queries import records, scalar

_COLOURS = 10
_FEWEST_TO_LABEL = 3
_LABEL_REACH = 7
"""A genre's label goes where the most of its playlists lie within this percentage of the map."""
_GOLDEN_ANGLE = 2.39996
_FEATURES = {
    "tags": """SELECT source, playlist_id, term AS feature, count(*)::DOUBLE AS weight
        FROM playlist_terms SEMI JOIN mapped USING (source, playlist_id) GROUP BY ALL""",
    "audio": """SELECT source, playlist_id, unnest(range(len(embedding))) AS feature,
        unnest(embedding)::DOUBLE AS weight
        FROM playlist_vectors SEMI JOIN mapped USING (source, playlist_id)""",
}


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    source: str
    playlist_id: str
    title: str
    use: str
    """Its split, or undescribed, dropped or waiting."""
    genre: str | None
    family: str | None
    """The broad genre that `genre` is a kind of."""


@dataclass(frozen=True)
class PlaylistMap:
    basis: str
    points: list[Point]
    families: list[str]
    """The commonest, which get a colour each."""
    labels: dict[str, Point]
    """Where to write each family's name."""


def playlist_map(db: DuckDBPyConnection, most: int) -> PlaylistMap | None:
    """Lays playlists out by their audio if most have some, else by tags and artists. None for under three."""
    db.execute(f"""CREATE OR REPLACE TEMP TABLE mapped AS
        SELECT source, playlist_id, title, genre, CASE
            WHEN is_kept OR standing = 'waiting' THEN standing
            ELSE if(standing = 'no_description', 'undescribed', 'dropped')
        END AS use
        FROM standings ORDER BY md5(playlist_id), source LIMIT {most}""")
    with_audio = scalar(
        db,
        """SELECT avg(((source, playlist_id) IN (
            SELECT (source, playlist_id) FROM playlist_tracks SEMI JOIN audio_embeddings USING (track_id)
        ))::INT) FROM mapped""",
    )
    basis = "audio" if (with_audio or 0) > 0.5 else "tags"
    db.execute(f"""CREATE OR REPLACE TEMP TABLE weights AS
        SELECT source, playlist_id, weight, dense_rank() OVER (ORDER BY source, playlist_id) - 1 AS "row",
            dense_rank() OVER (ORDER BY feature) - 1 AS "column"
        FROM ({_FEATURES[basis]})""")
    rows = records(
        db, "FROM mapped SEMI JOIN weights USING (source, playlist_id) ORDER BY source, playlist_id"
    )
    if len(rows) < 3:
        return None
    cells = db.sql('SELECT weight, "row", "column" FROM weights').to_arrow_table()
    places = _places(basis == "tags", *(column.to_numpy() for column in cells.columns))
    points = [
        Point(x, y, **row, family=row["genre"] and vocabulary().family(row["genre"]))
        for (x, y), row in zip(places.tolist(), rows, strict=True)
    ]
    counts = Counter(point.family for point in points if point.family)
    families = [family for family, _ in counts.most_common(_COLOURS)]
    labels = {
        family: _densest([point for point in points if point.family == family])
        for family, count in counts.most_common(2 * _COLOURS)
        if count >= _FEWEST_TO_LABEL
    }
    return PlaylistMap(basis, points, families, labels)


def _places(are_counts: bool, weights: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """An x and a y for each row of a sparse matrix, as percentages of the map."""
    from scipy.sparse import csr_array

    if are_counts:  # tf-idf, or "rock" and "pop" would decide everything
        weights = np.log1p(weights) * np.log((rows.max() + 2) / np.bincount(columns)[columns])
    lengths = np.sqrt(np.bincount(rows, weights**2)).clip(1e-12)
    places = lay_out(csr_array((weights / lengths[rows], (rows, columns))), by_angle=True)
    # A small nudge, so that playlists with the same tracks do not hide each other.
    angles = _GOLDEN_ANGLE * np.arange(len(places))
    return np.round(4 + 92 * places + 0.6 * np.column_stack([np.cos(angles), np.sin(angles)]), 2)


def _densest(points: list[Point]) -> Point:
    from scipy.spatial import KDTree

    places = [(point.x, point.y) for point in points]
    return points[KDTree(places).query_ball_point(places, _LABEL_REACH, return_length=True).argmax()]
