"""Every column, declared once. A `prefix.` tells apart columns that share a name but not a meaning."""

from warehouse.schema import Column

_GLOSSARY = {
    "stored_at": ("TIMESTAMP", "When Linernotes stored the row (UTC)."),
    # Playlists
    "source": ("VARCHAR", "Where the playlist came from: a service, or the name given to an import."),
    "playlist_id": ("VARCHAR", "The playlist's id in its source."),
    "title": ("VARCHAR", "The playlist's title, without markup."),
    "description": ("VARCHAR", "The description, without markup or cover credits. Null if there is none."),
    "raw_title": ("VARCHAR", "The title as the source gave it."),
    "raw_description": ("VARCHAR", "The description as the source gave it."),
    "owner": ("VARCHAR", "The account or editor that keeps the playlist."),
    "train_only": ("BOOLEAN", "Whether the playlist is kept out of validation and test."),
    "track_ids": ("VARCHAR[]", "The playlist's tracks, in order."),
    "n_tracks": ("BIGINT", "The number of tracks, repeats included."),
    "observed_at": ("TIMESTAMP", "When the source showed this version of the playlist (UTC)."),
    "content_hash": ("VARCHAR", "A digest of the text, owner and tracks, by which changes are seen."),
    "gone": ("BOOLEAN", "Whether this snapshot records that the service no longer has the playlist."),
    "fixed_split": (
        "VARCHAR",
        "A split that came with the data: `train`, `validation`, `test` or `external`.",
    ),
    "valid_from": ("TIMESTAMP", "When this version was first seen (UTC)."),
    "valid_to": ("TIMESTAMP", "When this version was seen to have ended (UTC). Null while it holds."),
    "position": ("BIGINT", "The track's place in the playlist, from 1."),
    # Tracks
    "track_id": ("VARCHAR", "The service's or file's id, else the normalised `artist :: title`."),
    "track.title": ("VARCHAR", "The track's title."),
    "artist": ("VARCHAR", "The main artist."),
    "artists": ("VARCHAR[]", "All credited artists, the main one first."),
    "album": ("VARCHAR", "The album's title."),
    "isrc": ("VARCHAR", "The recording's ISRC."),
    "duration_ms": ("BIGINT", "The whole track's length in milliseconds."),
    "audio_path": ("VARCHAR", "The absolute path of the track's audio file, if an import named one."),
    "artist_key": ("VARCHAR", "The main artist without case or accents. Artist tags join on it."),
    "album_key": ("VARCHAR", "The normalised `artist :: album`. Album tags join on it."),
    "song_key": ("VARCHAR", "The normalised `artist :: title`. Song tags join on it."),
    "service": ("VARCHAR", "`deezer` or `spotify`, for a track that was fetched. Null for an imported one."),
    "album_id": ("VARCHAR", "The album's id with its service, such as `deezer:302127`."),
    "album_artist": ("VARCHAR", "The album's main artist, where the service names one."),
    "release_key": ("VARCHAR", "The `album_id`, else the `album_key`. An album is looked up once under it."),
    # Matches and lookups
    "same_as": ("VARCHAR", "The track whose vector and tags this one shares. Null if there is none."),
    "method": ("VARCHAR", "`isrc`, `name`, `no_match`, or `manual` for a correction, which always holds."),
    "lookup.provider": ("VARCHAR", "Who was asked: `deezer`, `discogs` or `discogs-dump`."),
    "lookup.status": ("VARCHAR", "`ok` or `no_match`. A lookup that failed has no row, and is tried again."),
    # Refreshes
    "work": ("VARCHAR", "What was fetched: `playlists`, `matches`, `previews` or `albums`."),
    "refresh.status": (
        "VARCHAR",
        "`ok`; `partial` if some requests failed; `failed` if most did; `deferred` if the service asked "
        "for a long wait; `blocked` if too much would have been lost.",
    ),
    "n_fetched": ("BIGINT", "The number of things that the service answered for."),
    "n_failed": ("BIGINT", "The number that it did not."),
    "n_changed": ("BIGINT", "The number of playlists that were new, changed or gone."),
    # Audio
    "preview.status": (
        "VARCHAR",
        "`ok`; a lasting miss (`no_preview`, `no_match`, `undecodable`, `too_short`); "
        "or `retry`, a passing failure that the next run tries again.",
    ),
    "detail": ("VARCHAR", "The cause in words, where the status is not `ok`."),
    "fingerprint": ("VARCHAR", "What was tried, such as a file's path, size and time. A change retries it."),
    # Tags
    "scope": (
        "VARCHAR",
        "What the tag is on: `artist`, `album` or `song` by name; `release` or `track` by id.",
    ),
    "subject": ("VARCHAR", "The key or id of that scope in `tracks`."),
    "kind": ("VARCHAR", "The kind of tag, such as `genre` or `year`; `tag` if the source gave none."),
    "tag": ("VARCHAR", "The tag as the provider spells it."),
    "provider": ("VARCHAR", "Who gave the tag: `discogs`, `deezer`, `audio` (the audio network) or `file`."),
    "words": ("VARCHAR[]", "The tag's words, which are what the tag encoder embeds."),
    "tag.observed_at": ("TIMESTAMP", "Since when the tag holds (UTC). Null counts as always."),
    "audio_status": ("VARCHAR", "The track's status in `previews`, or `pending` before it is tried."),
    "tag_status": (
        "VARCHAR",
        "`ok`; `audio_only`; `no_match` if its album was looked up in vain; or `not_looked_up`.",
    ),
    # Vectors
    "word": ("VARCHAR", "A lower-case word of some tag."),
    "encoder": ("VARCHAR", "The encoder's name."),
    "encoder_version": ("VARCHAR", "The name and a digest of the weights, front end and precision."),
    "dimensions": ("BIGINT", "The length of this encoder's vectors."),
    "embedding": ("FLOAT[]", "The vector: `FLOAT[n]` in a view whose vectors all have one length."),
    "tag_probabilities": (
        "FLOAT[]",
        "The network's 50 tag probabilities, if it gives any: see `audio_tags`.",
    ),
    "audio_tag.position": ("BIGINT", "The tag's place in `tag_probabilities`, from 1."),
    "probability": ("FLOAT", "How likely the audio network finds the tag, from 0 to 1."),
    "basis": ("VARCHAR", "`audio`: the mean audio vector. `tags`: tracks counted by tag and by artist."),
    "feature": ("VARCHAR", "A dimension of the vector, or a tag or an artist."),
    "weight": ("DOUBLE", "That dimension's value, or the number of tracks."),
    # Dataset
    "fewest_tracks": ("DOUBLE", "The source's lower cut-off for `n_tracks`."),
    "most_tracks": ("DOUBLE", "The source's upper cut-off for `n_tracks`."),
    "most_words": ("DOUBLE", "The source's upper cut-off for `n_words`."),
    "split": ("VARCHAR", "`train`, `validation` or `test`. Null where the playlist is dropped."),
    "test_set": ("VARCHAR", "`internal` for held-out playlists, `external` for a test-only source."),
    "caption": ("VARCHAR", "`<title> … <description> …`. Null without a description."),
    "masked_caption": ("VARCHAR", "The caption with the k-th most frequent artist written as `artist<k>`."),
    "dropped_reason": (
        "VARCHAR",
        "`no_description`, `too_few_tracks`, `too_many_tracks`, `caption_too_long`, "
        "or `duplicate` for a test-only playlist that another source also has.",
    ),
    "n_words": ("BIGINT", "The number of words in the title and description."),
    "ranked_artists": ("VARCHAR[]", "The main artists, most frequent first; ties go by name."),
    "artist_shares": ("FLOAT[]", "The share of tracks by each of the first ten, padded with zeros."),
    # Models
    "training_set_id": ("VARCHAR", "A digest of the training and validation examples."),
    "table_versions": ("VARCHAR", "The Delta version of each table that the set was read from, as JSON."),
    "audio_encoder": ("VARCHAR", "The version of the audio encoder."),
    "tag_encoder": ("VARCHAR", "The version of the tag encoder."),
    "audio_tags": ("BOOLEAN", "Whether the audio network's own tags are among the tag words."),
    "n_train": ("BIGINT", "The number of training playlists."),
    "n_validation": ("BIGINT", "The number of validation playlists."),
    "run_id": ("VARCHAR", "A digest of the training set and settings; the model's folder in `models/`."),
    "model": ("VARCHAR", "The kind of model."),
    "decoder": ("VARCHAR", "The language model that the decoder started from."),
    "modalities": ("VARCHAR[]", "What the model reads: some of `audio`, `tags` and `artists`."),
    "settings": ("VARCHAR", "The settings of the dataset, the model and its training, as JSON."),
    "code_version": (
        "VARCHAR",
        "The version of Linernotes, and a digest of the source that trained the model.",
    ),
    "device": ("VARCHAR", "What the model was trained on: `cpu`, `cuda` or `mps`."),
    "epochs": ("BIGINT", "The number of epochs begun."),
    "best_epoch": ("BIGINT", "The epoch whose weights were kept."),
    "stopped_by": ("VARCHAR", "`patience`, `max_epochs` or `max_minutes`."),
    "seconds": ("DOUBLE", "Time spent training so far, over all resumptions."),
    "epoch": ("BIGINT", "The pass over the training playlists, from 1."),
    "train_loss": ("DOUBLE", "Mean cross-entropy per token over the epoch's batches."),
    "validation_loss": ("DOUBLE", "Cross-entropy per token on the validation playlists."),
    "validation_cider": ("DOUBLE", "CIDEr × 100 on the validation playlists."),
    "inputs_hash": ("VARCHAR", "A digest of what the model read. A change captions the playlist again."),
    "prediction": ("VARCHAR", "The model's caption, as `<title> … <description> …`."),
    "reference": ("VARCHAR", "The editor's caption, in the same form."),
    "model.title": ("VARCHAR", "The title that the model wrote."),
    "model.description": ("VARCHAR", "The description that the model wrote."),
    "part": ("VARCHAR", "What was scored: `full`, `title` or `description`."),
    "metric": ("VARCHAR", "`bleu1` to `bleu4`, `rouge_l` or `cider`."),
    "value": ("DOUBLE", "The score × 100."),
    "n_playlists": ("BIGINT", "The number of playlists scored."),
    # Audits
    "audit": ("VARCHAR", "The name of the table of captions that was audited."),
    "measure": ("VARCHAR", "What was measured."),
    "annotator": ("VARCHAR", "Whose captions the measure is for. Null for all of them."),
    "audit.value": ("DOUBLE", "The measure's value."),
}


def columns(names: str) -> tuple[Column, ...]:
    return tuple(Column(name.rpartition(".")[2], *_GLOSSARY[name]) for name in names.split())
