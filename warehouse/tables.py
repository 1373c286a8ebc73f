"""The stored tables. Facts are appended, unless corrected or deleted. What derives from them is replaced."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.schema import Table

FORMAT_VERSION = 2


def _table(name: str, doc: str, key: str, others: str, since_format_2: str = "") -> Table:
    first = " ".join(name for name in key.split() if name not in since_format_2.split())
    declared = columns(f"{first} {others} {'' if 'stored_at' in key else 'stored_at'} {since_format_2}")
    return Table(name, doc, tuple(column.name for column in columns(key)), declared, bool(since_format_2))


DELETIONS = _table(
    "deletions",
    "What was deleted, and so is kept out of refreshes.",
    key="deleted",
    others="is_purged hidden.track_id hidden.tag",
)
TRACKS = _table(
    "tracks",
    "A row each time a track's details changed; the latest holds.",
    key="track_id stored_at",
    others="track.title artist artists album isrc duration_ms audio_path artist_key album_key song_key "
    "service album_id album_artist release_key",
    since_format_2="in_catalogue",
)
TRACK_ALIASES = _table(
    "track_aliases",
    "A row each time a track was matched to another, or found to have no match.",
    key="track_id stored_at",
    others="same_as method",
)
TAGS = _table(
    "tags",
    "Tags on artists, albums and tracks, as their providers gave them.",
    key="scope subject kind tag provider tag.observed_at origin",
    others="words",
    since_format_2="origin ended_at",
)
TRACK_VALUES = _table(
    "track_values",
    "Numbers about tracks, such as tempo. Of two rows for one time, the later stored holds.",
    key="track_id value.name value.provider value.observed_at stored_at",
    others="track.value",
)
ALBUM_LOOKUPS = _table(
    "album_lookups",
    "A row each time a provider answered about an album; the latest holds.",
    key="lookup.provider release_key stored_at",
    others="lookup.status album_artist fingerprint",
)
PLAYLIST_SNAPSHOTS = _table(
    "playlist_snapshots",
    "A playlist with its tracks at one time. Of two rows for one time, the later stored holds.",
    key="source playlist_id observed_at stored_at",
    others="title description raw_title raw_description owner train_only track_ids content_hash "
    "gone fixed_split",
)
REFRESHES = _table(
    "refreshes",
    "One row each time a kind of work was done with a service.",
    key="source work stored_at",
    others="refresh.status detail n_fetched n_failed n_changed",
)
AUDIO_EMBEDDINGS = _table(
    "audio_embeddings",
    "One vector per track and audio encoder version.",
    key="track_id encoder_version",
    others="encoder dimensions embedding tag_probabilities",
)
PREVIEWS = _table(
    "previews",
    "A row each time the outcome of fetching a track's audio changed; the latest holds.",
    key="track_id stored_at",
    others="preview.status detail fingerprint encoder_version",
)
TAG_EMBEDDINGS = _table(
    "tag_embeddings",
    "One row per word and tag encoder version. The vector is null for a word that the encoder lacks.",
    key="word encoder_version",
    others="encoder dimensions embedding",
)
DATASET = _table(
    "dataset",
    "Each current playlist with its caption, and its split or the reason why it is dropped.",
    key="source playlist_id",
    others="split test_set dropped_reason caption masked_caption n_tracks n_words ranked_artists "
    "artist_shares fewest_tracks most_tracks most_words",
)
PLAYLIST_PROFILES = _table(
    "playlist_profiles",
    "What can truly be said of each current playlist. Each fact has a `name`; its `share` of the `known` "
    "tracks, which are those for which that kind of fact is known; the number of `tracks` that bear it "
    "out; and its `basis`.",
    key="source playlist_id",
    others="profile.n_tracks lead_genres lead_artists genres decades origins profile.artists themes feel "
    "occasions tempo sample_artists sample_titles content_hash profile.inputs_hash",
)
CAPTION_ISSUES = _table(
    "caption_issues",
    "Each artist, genre or decade that a published title or description names and its tracks do not support.",
    key="source playlist_id claim",
    others="claim.kind reason",
)
TRAINING_SETS = _table(
    "training_sets",
    "The table and encoder versions from which each training set is read.",
    key="training_set_id",
    others="table_versions audio_encoder tag_encoder audio_tags n_train n_validation",
)
TRAINING_EPOCHS = _table(
    "training_epochs",
    "The learning curve of each finished training run.",
    key="run_id epoch",
    others="train_loss validation_loss validation_cider seconds",
)
TRAINING_RUNS = _table(
    "training_runs",
    "One row per trained model.",
    key="run_id",
    others="model decoder modalities training_set_id settings code_version device epochs best_epoch "
    "stopped_by seconds best_seconds validation_cider",
)
PREDICTIONS = _table(
    "predictions",
    "Each model's captions for the test playlists, beside the editors' own.",
    key="run_id source playlist_id",
    others="model test_set prediction reference model.title model.description inputs_hash",
    since_format_2="confidence evidence",
)
SUGGESTED_CAPTIONS = _table(
    "suggested_captions",
    "The current model's captions for the playlists that have no description.",
    key="run_id source playlist_id",
    others="model.title model.description inputs_hash",
    since_format_2="confidence evidence",
)
SCORES = _table(
    "scores",
    "How close each model's predictions are to the editors' captions.",
    key="run_id test_set part metric",
    others="model value low high n_playlists scorer scored_hash",
    since_format_2="rule_value rule.p_value n_artist_playlists artist_value artist_rule_value other_value "
    "other_rule_value",
)
EDITOR_SCORES = _table(
    "editor_scores",
    "The same as `scores`, for each editor who has two test playlists or more.",
    key="run_id test_set owner part metric",
    others="model value low high n_playlists scorer",
)
COMPARISON_PREDICTIONS = _table(
    "comparison_predictions",
    "The test captions of each run in `comparison_runs`.",
    key="comparison.run_id source playlist_id",
    others="model fold test_set about_artist prediction reference novel_parts",
    since_format_2="unsupported",
)
COMPARISON_RUNS = _table(
    "comparison_runs",
    "One row per model and fold that a comparison has ever trained. Their weights are not kept.",
    key="comparison.run_id",
    others="model fold decoder modalities n_train comparison.settings device epochs best_epoch stopped_by "
    "seconds best_seconds validation_cider",
)
COMPARISON_SCORES = _table(
    "comparison_scores",
    "The latest comparison: each model's scores over its folds' pooled predictions.",
    key="model test_set subset part metric",
    others="value low high playntell_value p_value n_playlists scorer run_ids scored_hash",
)
TEXT_EMBEDDINGS = _table(
    "text_embeddings",
    "One vector per audited caption and text encoder version.",
    key="text encoder_version",
    others="encoder dimensions embedding",
)
CLIP_EMBEDDINGS = _table(
    "clip_embeddings",
    "One vector per audited audio file and audio encoder version.",
    key="file_hash encoder_version",
    others="encoder dimensions embedding",
)
AUDIT_CAPTIONS = _table(
    "audit_captions",
    "The captions of each audit, with their authors and their music.",
    key="audit audit.position",
    others="item_id author.annotator audit.caption aspects music music_basis",
)
AUDIT_MAPS = _table(
    "audit_maps",
    "Where t-SNE puts each audited caption, by its text and by its music.",
    key="audit space audit.position",
    others="x y",
)
AUDIT_RESULTS = _table(
    "audit_results",
    "How much captions depend on who wrote them.",
    key="audit analysis measure annotator trained_on",
    others="audit.value spread audit.inputs_hash",
)

# In the order of writing: a row refers only to rows of tables above its own.
TABLES = (
    DELETIONS,
    TRACKS,
    TRACK_ALIASES,
    TAGS,
    TRACK_VALUES,
    ALBUM_LOOKUPS,
    PLAYLIST_SNAPSHOTS,
    REFRESHES,
    AUDIO_EMBEDDINGS,
    PREVIEWS,
    TAG_EMBEDDINGS,
    DATASET,
    PLAYLIST_PROFILES,
    CAPTION_ISSUES,
    TRAINING_SETS,
    TRAINING_EPOCHS,
    TRAINING_RUNS,
    PREDICTIONS,
    SUGGESTED_CAPTIONS,
    EDITOR_SCORES,
    SCORES,
    COMPARISON_PREDICTIONS,
    COMPARISON_RUNS,
    COMPARISON_SCORES,
    TEXT_EMBEDDINGS,
    CLIP_EMBEDDINGS,
    AUDIT_CAPTIONS,
    AUDIT_MAPS,
    AUDIT_RESULTS,
)
