"""The columns that several subjects share. A `prefix.` tells apart those with one name and two meanings."""

from collections.abc import Mapping

from linernotes.warehouse.schema import Column

_SHARED = {
    "stored_at": ("TIMESTAMP", "When Linernotes stored the row (UTC)."),
    "source": ("VARCHAR", "Where the playlist came from: a service, or the name given to an import."),
    "playlist_id": ("VARCHAR", "The playlist's id in its source."),
    "title": ("VARCHAR", "The playlist's title, without markup."),
    "description": ("VARCHAR", "The description, without markup or cover credits. Null if there is none."),
    "raw_title": ("VARCHAR", "The title as the source gave it."),
    "raw_description": ("VARCHAR", "The description as the source gave it."),
    "owner": ("VARCHAR", "The account or editor that keeps the playlist."),
    "train_only": ("BOOLEAN", "Whether the playlist is kept out of validation and test."),
    "track_ids": ("VARCHAR[]", "The playlist's tracks, in order."),
    "followers": (
        "BIGINT",
        "How many follow the playlist, by the source's last count. Null if it gave none.",
    ),
    "n_tracks": ("BIGINT", "The number of tracks, repeats included."),
    "observed_at": ("TIMESTAMP", "When the source showed this version of the playlist (UTC)."),
    "content_hash": ("VARCHAR", "A digest of the text, owner and tracks, by which changes are seen."),
    "track_id": ("VARCHAR", "The service's or file's id, else the normalised `artist :: title`."),
    "preview.status": (
        "VARCHAR",
        "`ok`; a lasting miss (`no_preview`, `no_match`, `undecodable`, `too_short`, `silent`, "
        "`encoder_failed`); "
        "or `retry`, a passing failure that the next run tries again.",
    ),
    "detail": ("VARCHAR", "The cause in words, where the status is not `ok` or a descriptor failed."),
    "fingerprint": ("VARCHAR", "What was tried, such as a file's path, size and time. A change retries it."),
    "kind": ("VARCHAR", "The kind of tag, such as `genre` or `year`; `tag` if the source gave none."),
    "tag": ("VARCHAR", "The tag as the provider spells it."),
    "provider": ("VARCHAR", "Who gave the tag: a service, `audio` (the audio network) or `file`."),
    "words": ("VARCHAR[]", "The tag's words, which are what the tag encoder embeds."),
    "tag.observed_at": ("TIMESTAMP", "Since when the tag holds (UTC). Null counts as always."),
    "value.name": ("VARCHAR", "What was measured, in lower case, such as `tempo` or `energy`."),
    "track.value": ("DOUBLE", "The number, in its provider's unit."),
    "value.provider": (
        "VARCHAR",
        "Who gave the value: `file` (imported), `audio` (measured), or a descriptor's NAME@VERSION.",
    ),
    "value.observed_at": ("TIMESTAMP", "Since when the value holds (UTC). Null counts as always."),
    "encoder": ("VARCHAR", "The encoder's name."),
    "encoder_version": ("VARCHAR", "The name and a digest of the weights, front end and precision."),
    "dimensions": ("BIGINT", "The length of this encoder's vectors."),
    "embedding": ("FLOAT[]", "The vector: `FLOAT[n]` in a view whose vectors all have one length."),
    "test_set": (
        "VARCHAR",
        "`internal` for held-out playlists, `unseen_editors` for those of held-out editors, `external` "
        "for a test-only source.",
    ),
    "table_versions": ("VARCHAR", "The Delta version of each table that the set was read from, as JSON."),
    "audio_encoder": ("VARCHAR", "The version of the audio encoder."),
    "tag_encoder": ("VARCHAR", "The version of the tag encoder."),
    "n_train": ("BIGINT", "The number of training playlists."),
    "model": ("VARCHAR", "The kind of model."),
    "decoder": ("VARCHAR", "The language model that the decoder started from. Null if there is none."),
    "modalities": (
        "VARCHAR[]",
        "What the model reads: the `profile`, or some of `audio`, `tags`, `artists` and `tracks` (ids).",
    ),
    "device": ("VARCHAR", "What the model was trained on: `cpu`, `cuda` or `mps`."),
    "epochs": ("BIGINT", "The number of epochs begun."),
    "best_epoch": ("BIGINT", "The epoch whose weights were kept."),
    "stopped_by": (
        "VARCHAR",
        "`patience`, `max_epochs`, `max_minutes`, or `nothing_to_learn` for a model without epochs.",
    ),
    "seconds": ("DOUBLE", "Time spent training so far, over all resumptions."),
    "best_seconds": ("DOUBLE", "Time spent training up to the epoch that was kept."),
    "validation_cider": (
        "DOUBLE",
        "CIDEr × 100 on the validation playlists.",
    ),
    "prediction": ("VARCHAR", "The model's caption, as `<title> … <description> …`."),
    "reference": ("VARCHAR", "The editor's caption, in the same form."),
    "part": ("VARCHAR", "What was scored: `full`, `title` or `description`."),
    "metric": (
        "VARCHAR",
        "`bleu1` to `bleu4`, `meteor`, `rouge_l`, `cider`, `bertscore`, `novel`, `vocab`, "
        "`unsupported` or `distinct`.",
    ),
    "value": ("DOUBLE", "The score × 100. For `vocab`, a number of words."),
    "low": ("DOUBLE", "The lower end of the score's 95% confidence interval."),
    "high": ("DOUBLE", "The upper end."),
    "n_playlists": ("BIGINT", "The number of playlists scored."),
    "scorer": ("VARCHAR", "BERTScore's model and layer, and `with markers` where they were scored."),
    "scored_hash": ("VARCHAR", "A digest of the captions and scoring settings. A change scores again."),
    "audit": ("VARCHAR", "The audit's name: its file's, `--name`, or such as `playlists by editor`."),
    "analysis": ("VARCHAR", "`categories`, `authorship` or `retrieval`."),
    "measure": ("VARCHAR", "What was measured, such as `f1_text`. The page on the audit lists them."),
    "annotator": ("VARCHAR", "Whose captions the measure is for. Null for all of them."),
    "trained_on": ("VARCHAR", "The one author whose rows the dual encoder learned from. Else null."),
    "audit.value": ("DOUBLE", "From 0 to 1, but for `captions`. The mean, where there are several seeds."),
    "spread": ("DOUBLE", "The standard deviation over seeds."),
    "audit.inputs_hash": ("VARCHAR", "A digest of the captions and settings. A change analyses again."),
}


def columns(names: str, own: Mapping[str, tuple[str, str]]) -> tuple[Column, ...]:
    """The columns of these names. `own` has the type and meaning of those that are not shared."""
    return tuple(Column(name.rpartition(".")[2], *(own.get(name) or _SHARED[name])) for name in names.split())
