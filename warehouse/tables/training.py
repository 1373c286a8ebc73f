"""Trained models, their captions and their scores."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import (
    NO_TEXT,
    STAYS,
    WHEN_ITS_PLAYLIST_CHANGES,
    WHEN_ITS_PLAYLIST_IS_PURGED_FROM,
    Text,
)
from linernotes.warehouse.schema import Table

_OWN = {
    "training_set_id": ("VARCHAR", "A digest of the training and validation examples."),
    "audio_tags": ("BOOLEAN", "Whether the audio network's own tags are among the tag words."),
    "n_validation": ("BIGINT", "The number of validation playlists."),
    "run_id": ("VARCHAR", "A digest of the training set and settings; the model's folder in `models/`."),
    "settings": ("VARCHAR", "The settings of the dataset, the model and its training, as JSON."),
    "code_version": (
        "VARCHAR",
        "The version of Linernotes, and a digest of the source that trained the model.",
    ),
    "epoch": ("BIGINT", "The pass over the training playlists, from 1."),
    "train_loss": ("DOUBLE", "Mean cross-entropy per token over the epoch's batches."),
    "validation_loss": ("DOUBLE", "Cross-entropy per token on the validation playlists."),
    "inputs_hash": ("VARCHAR", "A digest of what the model read. A change captions the playlist again."),
    "model.title": ("VARCHAR", "The title that the model wrote."),
    "model.description": ("VARCHAR", "The description that the model wrote."),
    "confidence": ("DOUBLE", "How well the tracks bear the caption out, from 0 to 1. It is no probability."),
    "evidence": ("VARCHAR", "What the caption rests on, and what was lacking, in words."),
    "rule_value": ("DOUBLE", "The score of the model `rule` on the same playlists."),
    "rule.p_value": ("DOUBLE", "Of the two-sided paired test against the rule."),
    "n_artist_playlists": (
        "BIGINT",
        'How many of them have a title that names their top artist or starts with "This Is".',
    ),
    "artist_value": ("DOUBLE", "The score on those artist playlists alone."),
    "artist_rule_value": ("DOUBLE", "The rule's score on them."),
    "other_value": ("DOUBLE", "The score on the other playlists alone."),
    "other_rule_value": ("DOUBLE", "The rule's score on them."),
    "artist_p_value": ("DOUBLE", "Of the paired test against the rule, on the artist playlists alone."),
    "other_p_value": ("DOUBLE", "Of the paired test against the rule, on the other playlists alone."),
}

TRAINING_SETS = Table(
    "training_sets",
    "The table and encoder versions from which each training set is read.",
    key=("training_set_id",),
    columns=columns(
        "training_set_id table_versions audio_encoder tag_encoder audio_tags n_train n_validation stored_at",
        _OWN,
    ),
    on_delete=STAYS,
    text=NO_TEXT,
)
TRAINING_EPOCHS = Table(
    "training_epochs",
    "The learning curve of each finished training run.",
    key=("run_id", "epoch"),
    columns=columns("run_id epoch train_loss validation_loss validation_cider seconds stored_at", _OWN),
    on_delete=STAYS,
    text=NO_TEXT,
)
TRAINING_RUNS = Table(
    "training_runs",
    "One row per trained model.",
    key=("run_id",),
    columns=columns(
        "run_id model decoder modalities training_set_id settings code_version device epochs best_epoch "
        "stopped_by seconds best_seconds validation_cider stored_at",
        _OWN,
    ),
    on_delete=STAYS,
    text=NO_TEXT,
)
PREDICTIONS = Table(
    "predictions",
    "Each model's captions for the test playlists, beside the editors' own.",
    key=("run_id", "source", "playlist_id"),
    columns=columns(
        "run_id source playlist_id model test_set prediction reference model.title model.description "
        "inputs_hash stored_at confidence evidence",
        _OWN,
    ),
    on_delete=WHEN_ITS_PLAYLIST_IS_PURGED_FROM,
    text=Text(quoted="reference evidence", learned="prediction title description"),
)
SUGGESTED_CAPTIONS = Table(
    "suggested_captions",
    "The current model's captions for the playlists that have no description.",
    key=("run_id", "source", "playlist_id"),
    columns=columns(
        "run_id source playlist_id model.title model.description inputs_hash stored_at confidence evidence",
        _OWN,
    ),
    on_delete=WHEN_ITS_PLAYLIST_CHANGES,
    text=Text(quoted="evidence", learned="title description"),
)
EDITOR_SCORES = Table(
    "editor_scores",
    "The same as `scores`, for each editor who has two test playlists or more.",
    key=("run_id", "test_set", "owner", "part", "metric"),
    columns=columns(
        "run_id test_set owner part metric model value low high n_playlists scorer stored_at", _OWN
    ),
    on_delete=STAYS,
    text=Text(quoted="owner"),
)
SCORES = Table(
    "scores",
    "How close each model's predictions are to the editors' captions.",
    key=("run_id", "test_set", "part", "metric"),
    columns=columns(
        "run_id test_set part metric model value low high n_playlists scorer scored_hash stored_at "
        "rule_value rule.p_value n_artist_playlists artist_value artist_rule_value other_value "
        "other_rule_value artist_p_value other_p_value",
        _OWN,
    ),
    on_delete=STAYS,
    text=NO_TEXT,
)
