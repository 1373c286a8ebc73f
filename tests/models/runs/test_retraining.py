"""Whatever trains after an import reads the captions and the tracks of one moment."""

import dagster as dg
import pytest

from linernotes import FeatureStore
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.defs.graph import own_definitions
from linernotes.pipelines.defs.refreshing.jobs import own_job
from linernotes.pipelines.sources.records import Track
from tests.samples import add, playlist, query


def edition(genre):
    return [
        playlist(str(n), [Track(f"{genre}{n}", artists=("Unit",), tags=(genre,))], f"All {genre}")
        for n in range(20)
    ]


@pytest.mark.parametrize("job", ["retrain", "alone", pytest.param("compare", marks=pytest.mark.slow)])
def test_an_import_since_the_last_dataset_is_trained_on_whole(configured, cli, job):
    store = configured(model={"name": "rule"}, comparison={"models": ["rule"], "folds": 3}).store
    add(store, edition("rock"))
    cli("run", "dataset")
    add(store, edition("jazz"))
    alone = own_job("alone", dg.AssetSelection.assets("captioner", "predictions"), Names(), {}, "")
    assert own_definitions(cli.home, alone).resolve_job_def(job).execute_in_process().success

    tested = "comparison_predictions" if job == "compare" else "predictions"
    assert query(store, f"SELECT DISTINCT reference FROM {tested}") == [
        ("<title> Mix <description> All jazz",)
    ]
    if job != "compare":
        [(run_id,)] = query(store, "SELECT run_id FROM training_runs")
        rows = FeatureStore(cli.home).training_set_of(run_id).to_arrow().to_pylist()
        assert {(row["caption"][-4:], *row["ranked_tags"]) for row in rows} == {("jazz", "jazz")}
