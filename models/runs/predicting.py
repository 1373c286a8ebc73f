"""Captions stored playlists, redoing only what has changed."""

from dataclasses import asdict
from typing import Any

from linernotes.features.dataset.inputs import load_inputs
from linernotes.features.dataset.training_set import list_dataset
from linernotes.features.text.captions import Caption
from linernotes.models.runs.registry import Run
from linernotes.warehouse.queries import records
from linernotes.warehouse.schema import Table
from linernotes.warehouse.store import Store
from linernotes.warehouse.tables import PREDICTIONS, SUGGESTED_CAPTIONS

_PLAYLISTS_IN_MEMORY = 1024
_INPUT_COLUMNS = {
    "audio": "audio_track_ids",
    "tags": "tag_words",
    "artists": "ranked_artists",
    "tracks": "distinct_track_ids",
}


def predict_test_set(store: Store, run: Run, device: str) -> int:
    """Returns how many playlists were captioned anew."""
    rows, new = _caption_rows(store, run, device, PREDICTIONS, "split = 'test'")
    for row in rows:
        row |= {"prediction": str(Caption(row["title"], row["description"])), "reference": row["caption"]}
    store.replace(PREDICTIONS, PREDICTIONS.rows(rows), run.id)
    return new


def suggest_captions(store: Store, run: Run, device: str) -> int:
    """A playlist that has nothing the model can read gets no suggestion."""
    readable = " OR ".join(f"len({_INPUT_COLUMNS[name]}) > 0" for name in run.modalities)
    undescribed = "dropped_reason = 'no_description'"
    rows, new = _caption_rows(store, run, device, SUGGESTED_CAPTIONS, undescribed, readable)
    store.replace(SUGGESTED_CAPTIONS, SUGGESTED_CAPTIONS.rows(rows))
    return new


def _caption_rows(
    store: Store, run: Run, device: str, table: Table, playlists: str, inputs: str = "true"
) -> tuple[list[dict[str, Any]], int]:
    """`playlists` and `inputs` are SQL conditions on `dataset` and on `list_inputs`."""
    with store.connect() as db:
        listed = db.from_arrow(list_dataset(db, run.encoders, playlists)).filter(inputs).to_arrow_table()
        rows = listed.to_pylist()
        known = {
            row["inputs_hash"]: Caption(row["title"], row["description"])
            for row in records(db, f"SELECT * FROM {table.name} WHERE run_id = ?", run.id)
        }
        new = [index for index, row in enumerate(rows) if row["inputs_hash"] not in known]
        if new:
            captioner = run.load(device)
            for start in range(0, len(new), _PLAYLISTS_IN_MEMORY):
                chunk = listed.take(new[start : start + _PLAYLISTS_IN_MEMORY])
                captions = captioner.caption(load_inputs(db, chunk, run.encoders), run.encoders)
                known.update(zip(chunk["inputs_hash"].to_pylist(), captions, strict=True))
    shared = {"run_id": run.id, "model": run.model}
    return [row | shared | asdict(known[row["inputs_hash"]]) for row in rows], len(new)
