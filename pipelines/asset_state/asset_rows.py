"""Where each asset's rows are, in the graph's order. Its metadata, checks and `status` follow from this."""

from typing import Any

from linernotes.features.dataset.leaks import ONE_SPLIT
from linernotes.pipelines.asset_state.contents import Rows, share
from linernotes.warehouse import tables
from linernotes.warehouse.checks import FINITE_VECTORS

_PER_TRACK = "/ nullif((SELECT count(*) FROM tracks), 0)"
_ITS_ENCODER = "the encoder in the settings"
_OF_CURRENT_MODEL: dict[str, Any] = {"where": "run_id = getvariable('run')", "of": "the current model"}


def _results(analysis: str) -> Rows:
    preview, where = "audit, measure, annotator, value", f"analysis = '{analysis}'"
    shared = [tables.AUDIT_RESULTS, tables.AUDIT_MAPS]
    return Rows("audit_results", preview, where=where, of="every audit", also_writes=shared)


ROWS = {
    "playlists": Rows(
        "playlists",
        "source, playlist_id, title, description, n_tracks",
        previewed="playlists ORDER BY stored_at DESC, playlist_id",
        coverage=(share("description IS NOT NULL", "playlists"), "playlists described"),
        # All that an import can bring, and nothing that later assets add to the same tables.
        versioned=(
            "stored.playlist_snapshots",
            "stored.caption_reviews",
            "tracks WHERE in_catalogue OR track_id IN (SELECT track_id FROM playlist_tracks)",
            "stored.tags WHERE provider = 'file'",
            "stored.track_values WHERE provider = 'file'",
            "stored.track_aliases WHERE method = 'manual'",
            "stored.audio_embeddings WHERE encoder LIKE 'imported:%'",
            "stored.tag_embeddings WHERE encoder LIKE 'imported:%'",
        ),
        tables=[
            tables.PLAYLIST_SNAPSHOTS,
            tables.PLAYLIST_FOLLOWERS,
            tables.TRACKS,
            tables.TRACK_VALUES,
            tables.REFRESHES,
        ],
        also_writes=[tables.TRACK_ALIASES, tables.FEED_FILES],
        work="playlists",
    ),
    "dataset": Rows(
        "dataset",
        "playlist_id, split, dropped_reason, masked_caption",
        coverage=(share("split IS NOT NULL", "dataset"), "playlists kept"),
        tables=[tables.DATASET],
        rules=[ONE_SPLIT],
    ),
    "track_aliases": Rows(
        "track_aliases",
        "track_id, same_as, method",
        coverage=("avg((same_as IS NOT NULL)::INT)", "tracks matched"),
        tables=[tables.TRACK_ALIASES],
        work="matches",
    ),
    "previews": Rows(
        "previews",
        "track_id, status, detail",
        coverage=(f"count(*) FILTER (status = 'ok') {_PER_TRACK}", "tracks with audio"),
        tables=[tables.PREVIEWS, tables.TRACK_VALUES],
        work="previews",
    ),
    "audio_embeddings": Rows(
        "audio_embeddings",
        "track_id, encoder, embedding",
        where="encoder_version = getvariable('audio')",
        of=_ITS_ENCODER,
        coverage=(
            f"count(*) FILTER (track_id IN (SELECT track_id FROM tracks)) {_PER_TRACK}",
            "tracks embedded",
        ),
        versioned=(
            "audio_embeddings WHERE encoder_version = getvariable('audio')",
            "stored.track_values WHERE provider = 'audio' OR contains(provider, '@')",
        ),
        tables=[tables.AUDIO_EMBEDDINGS],
        rules=[FINITE_VECTORS],
    ),
    "track_tags": Rows(
        "track_tags",
        "scope, subject, kind, tag, provider",
        previewed="stored.tags WHERE ended_at IS NULL",
        coverage=(f"count(DISTINCT track_id) FILTER (provider != 'audio') {_PER_TRACK}", "tracks tagged"),
        # The audio network's tags come with `audio_embeddings`, which may run before this asset or after it.
        versioned=("track_tags WHERE provider != 'audio'",),
        tables=[tables.TAGS, tables.ALBUM_LOOKUPS],
        work="albums",
    ),
    "tag_embeddings": Rows(
        "tag_embeddings",
        "word, encoder, embedding",
        where="encoder_version = getvariable('tags')",
        of=_ITS_ENCODER,
        coverage=(
            share(
                "embedding IS NOT NULL", "stored.tag_embeddings WHERE encoder_version = getvariable('tags')"
            ),
            "words known",
        ),
        tables=[tables.TAG_EMBEDDINGS],
        rules=[FINITE_VECTORS],
    ),
    "playlist_profiles": Rows(
        "playlist_profiles",
        "playlist_id, lead_genres, lead_artists[:3] AS lead_artists, "
        "[f.name FOR f IN feel IF f.share > 0.7] AS feel",
        coverage=("avg((len(lead_genres) > 0)::INT)", "playlists with a clear genre"),
        tables=[tables.PLAYLIST_PROFILES, tables.ARTIST_NOTES],
    ),
    "caption_issues": Rows("caption_issues", "playlist_id, claim, reason", tables=[tables.CAPTION_ISSUES]),
    "training_set": Rows(
        "training_sets",
        "training_set_id, n_train, n_validation, stored_at",
        of="every set so far",
        tables=[tables.TRAINING_SETS],
    ),
    "captioner": Rows(
        "training_runs",
        "run_id, model, modalities, epochs, seconds",
        **_OF_CURRENT_MODEL,
        tables=[tables.TRAINING_RUNS, tables.TRAINING_EPOCHS],
    ),
    "predictions": Rows(
        "predictions", "playlist_id, prediction, reference", **_OF_CURRENT_MODEL, tables=[tables.PREDICTIONS]
    ),
    "suggested_captions": Rows(
        "suggested_captions",
        "playlist_id, title, description, confidence, evidence",
        coverage=(
            share(
                "(source, playlist_id) IN (SELECT (source, playlist_id) FROM suggested_captions)",
                "dataset ANTI JOIN approved_captions USING (source, playlist_id) "
                "WHERE dropped_reason = 'no_description'",
            ),
            "undescribed playlists",
        ),
        tables=[tables.SUGGESTED_CAPTIONS],
    ),
    "scores": Rows(
        "scores",
        "test_set, part, metric, value, low, high, rule_value, n_playlists",
        previewed="scores WHERE run_id = getvariable('run') "
        "ORDER BY part != 'full', metric != 'cider', test_set, metric",
        **_OF_CURRENT_MODEL,
        tables=[tables.SCORES, tables.EDITOR_SCORES],
    ),
    "audit_captions": Rows(
        "audit_captions",
        "audit, item_id, annotator, caption",
        of="every audit",
        coverage=("avg((music IS NOT NULL)::INT)", "captions with music"),
        tables=[tables.AUDIT_CAPTIONS, tables.CLIP_EMBEDDINGS],
    ),
    "text_embeddings": Rows(
        "text_embeddings", "text, encoder, embedding", tables=[tables.TEXT_EMBEDDINGS], rules=[FINITE_VECTORS]
    ),
    "audit_categories": _results("categories"),
    "audit_authorship": _results("authorship"),
    "audit_retrieval": _results("retrieval"),
}
ASSET_NAMES = [*ROWS, "report"]
