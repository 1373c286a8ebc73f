"""Lays playlists out in two dimensions, so that alike ones lie near each other."""

from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection

from linernotes.warehouse.queries import records, scalar

MAX_POINTS = 1500
_COMPONENTS = 30
_FEWEST_FOR_TSNE = 60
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
    title: str
    group: str


@dataclass(frozen=True)
class PlaylistMap:
    basis: str
    points: list[Point]


def playlist_map(db: DuckDBPyConnection) -> PlaylistMap | None:
    """By audio if most playlists have some, else by tags and artists."""
    db.execute(f"""CREATE OR REPLACE TEMP TABLE mapped AS
        SELECT source, playlist_id, coalesce(title, playlist_id) AS title,
            coalesce(split, if(description IS NULL, 'undescribed', 'dropped')) AS "group"
        FROM playlists LEFT JOIN (SELECT source, playlist_id, split FROM dataset) USING (source, playlist_id)
        ORDER BY md5(playlist_id), source LIMIT {MAX_POINTS}""")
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
    places = _lay_out(basis == "tags", *(column.to_numpy() for column in cells.columns))
    return PlaylistMap(
        basis, [Point(x, y, row["title"], row["group"]) for (x, y), row in zip(places, rows, strict=True)]
    )


def _lay_out(counts: bool, weights: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(playlists, 2), as percentages."""
    from scipy.sparse import csr_array

    if counts:  # tf-idf, or "rock" and "pop" would decide everything
        weights = np.log1p(weights) * np.log((rows.max() + 2) / np.bincount(columns)[columns])
    matrix = csr_array((weights, (rows, columns)))
    similarity = (matrix @ matrix.T).toarray()
    lengths = np.sqrt(np.diag(similarity))
    similarity /= np.outer(lengths, lengths)
    centred = similarity - similarity.mean(axis=0) - similarity.mean(axis=1)[:, None] + similarity.mean()
    values, vectors = np.linalg.eigh(centred)
    places = (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :_COMPONENTS]
    if len(places) >= _FEWEST_FOR_TSNE and values[-2] > 1e-6:
        from sklearn.manifold import TSNE

        places = TSNE(perplexity=15, metric="cosine", max_iter=500, random_state=0).fit_transform(places)
    places = places[:, :2] - places[:, :2].min(axis=0)
    # A small nudge, so that playlists with the same tracks do not hide each other.
    angles = _GOLDEN_ANGLE * np.arange(len(places))
    nudge = 0.6 * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.round(4 + 92 * places / places.max(axis=0).clip(1e-6) + nudge, 2)
