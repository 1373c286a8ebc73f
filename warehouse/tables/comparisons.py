"""Models side by side, over folds."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import NO_TEXT, STAYS, WHEN_ITS_PLAYLIST_IS_PURGED_FROM, Text
from linernotes.warehouse.schema import Table

_OWN = {
    "unsupported": ("BOOLEAN", "Whether the prediction claims something that the tracks do not support."),
    "comparison.run_id": ("VARCHAR", "A digest of the fold's playlists and the settings."),
    "comparison.settings": ("VARCHAR", "The settings of the model and its training, as JSON."),
    "fold": ("BIGINT", "The fold that was held out to test, from 1."),
    "about_artist": (
        "BOOLEAN",
        'Whether the editor\'s title names the most frequent artist or starts with "This Is".',
    ),
    "novel_parts": ("VARCHAR[]", "The parts of the prediction that are not those of a training caption."),
    "subset": ("VARCHAR", "The playlists scored: `all`, `artist` (see `about_artist`) or `other`."),
    "playntell_value": ("DOUBLE", "PlayNTell's score on the same playlists."),
    "p_value": ("DOUBLE", "Of the two-sided paired test against PlayNTell."),
    "run_ids": ("VARCHAR[]", "The runs in `comparison_runs` whose predictions were pooled."),
}

COMPARISON_PREDICTIONS = Table(
    "comparison_predictions",
    "The test captions of each run in `comparison_runs`.",
    key=("run_id", "source", "playlist_id"),
    columns=columns(
        "comparison.run_id source playlist_id model fold test_set about_artist prediction reference "
        "novel_parts stored_at unsupported",
        _OWN,
    ),
    on_delete=WHEN_ITS_PLAYLIST_IS_PURGED_FROM,
    text=Text(quoted="reference", learned="prediction"),
)
COMPARISON_RUNS = Table(
    "comparison_runs",
    "One row per model and fold that a comparison has ever trained. Their weights are not kept.",
    key=("run_id",),
    columns=columns(
        "comparison.run_id model fold decoder modalities n_train comparison.settings device epochs "
        "best_epoch stopped_by seconds best_seconds validation_cider stored_at",
        _OWN,
    ),
    on_delete=STAYS,
    text=NO_TEXT,
)
COMPARISON_SCORES = Table(
    "comparison_scores",
    "The latest comparison: each model's scores over its folds' pooled predictions.",
    key=("model", "test_set", "subset", "part", "metric"),
    columns=columns(
        "model test_set subset part metric value low high playntell_value p_value n_playlists scorer "
        "run_ids scored_hash stored_at",
        _OWN,
    ),
    on_delete=STAYS,
    text=NO_TEXT,
)
