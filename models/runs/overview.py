"""A home's runs side by side: the list of all, and the paired test of two."""

from collections import defaultdict
from typing import Any

from linernotes.errors import LinernotesError
from linernotes.features.text.captions import Caption
from linernotes.home import Home
from linernotes.models.captioners.language_model.model import Chat
from linernotes.models.captioners.stored_files import is_finished, parts_of
from linernotes.models.runs.pointers import Pointers
from linernotes.models.runs.predicting import predict_test_set
from linernotes.models.runs.registry import folder_of, read_run
from linernotes.models.runs.writer import Writer
from linernotes.models.scoring.scores import Item, Scorer
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.store import Store


def list_runs(store: Store) -> tuple[list[str], list[list[Any]]]:
    """The names of the columns, and a row for each run, the newest first."""
    with store.connect() as db:
        listed = db.sql(
            """SELECT run_id, 'gone' AS state, run.model, run.stored_at, n_train, validation_cider,
                tested.value AS test_cider, n_playlists AS test_playlists, NULL AS megabytes
            FROM stored.training_runs AS run LEFT JOIN training_sets USING (training_set_id)
            LEFT JOIN (FROM scores WHERE (test_set, part, metric) = ('internal', 'full', 'cider')) AS tested
                USING (run_id)
            ORDER BY run.stored_at DESC"""
        ).to_arrow_table()
    runs, pointers = listed.to_pylist(), Pointers(store.layout.root)
    states = {held.run_id: "held back"} if (held := pointers.held_back) else {}
    states[pointers.current] = "pinned" if pointers.pinned else "current"
    for run in runs:
        if is_finished(folder := folder_of(store, run["run_id"])):
            size = sum(part.stat().st_size for part in parts_of(folder))
            run |= {"state": states.get(run["run_id"], "kept"), "megabytes": round(size / 1e6, 3)}
    return listed.column_names, [list(run.values()) for run in runs]


def compare_runs(home: Home, first: str, second: str, chat: Chat) -> list[dict[str, Any]]:
    """Each metric for both runs, on the test playlists that both captioned against the same reference."""
    for run_id in (first, second):
        _test_if_untested(home, run_id, chat)
    with home.store.connect() as db:
        rows = records(
            db,
            """SELECT test_set, reference, one.prediction AS first, other.prediction AS second
            FROM predictions AS one JOIN predictions AS other USING (source, playlist_id, test_set, reference)
            WHERE one.run_id = ? AND other.run_id = ? ORDER BY test_set, source, playlist_id""",
            first,
            second,
        )
    if not rows:
        raise LinernotesError(f"Runs {first} and {second} were not tested on any of the same playlists")
    sets: dict[str, tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
    for row in rows:
        for items, side in zip(sets[row["test_set"]], ("first", "second"), strict=True):
            items.append(Item(Caption.parse(row["reference"]), Caption.parse(row[side])))
    everything = [item for sides in sets.values() for items in sides for item in items]
    scorer = Scorer(everything, home.settings.scoring.for_runs(), home.settings.training.device, ["full"])
    return [
        {
            "test_set": test_set,
            "metric": score.metric,
            "first": score.value,
            "second": score.rival_value,
            "p_value": score.p_value,
            "n_playlists": len(ones),
        }
        for test_set, (ones, others) in sets.items()
        for score in scorer.score(ones, others)
    ]


def _test_if_untested(home: Home, run_id: str, chat: Chat) -> None:
    """Captions the test playlists with a run that has not done so, such as an imported one."""
    store = home.store
    with store.connect() as db:
        if scalar(db, "SELECT count(*) FROM predictions WHERE run_id = ?", run_id) or not store.is_writable:
            return
    run = read_run(store, run_id)
    if run and (not run.needs_naming or run.model == home.settings.model.name):
        with store.lock("asset-predictions"):
            predict_test_set(Writer(home, run, run.model), chat)
        store.publish()
