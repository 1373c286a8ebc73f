"""Parquet holds times that Python cannot."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.samples import SHARED, needs_shared

FAR = {
    "timestamp": pa.array([2**62], pa.timestamp("ms")),
    "date": pa.array([2**31 - 1], pa.date32()),
    "zone": pa.array([0], pa.timestamp("ms", "No/Where")),
}
SONG = {"playlist_id": ["p"], "track_title": ["Song"], "artist": ["Unit"]}


@pytest.mark.parametrize("kind", FAR)
def test_a_time_out_of_range_matters_only_in_a_column_that_is_read(cli, tmp_path, kind):
    pq.write_table(pa.table(SONG | {"exported": FAR[kind]}), file := tmp_path / "p.parquet")
    cli("import", file)
    assert cli.sql("SELECT title FROM tracks") == [("Song",)]
    pq.write_table(pa.table(SONG | {"snapshot_date": FAR[kind]}), file)
    assert "out of range" in cli.error("import", file)


@needs_shared
def test_a_playlist_with_such_a_column_is_captioned(configured, cli):
    configured()
    assert cli.json("caption", SHARED.parent / "cases/parquet-timestamp/ts.parquet")
