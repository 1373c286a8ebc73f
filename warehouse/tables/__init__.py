"""The stored tables. Facts are appended, unless corrected or deleted. What derives from them is replaced."""

from linernotes.warehouse.tables.artists import ARTIST_NOTES
from linernotes.warehouse.tables.audits import (
    AUDIT_CAPTIONS,
    AUDIT_MAPS,
    AUDIT_RESULTS,
    CLIP_EMBEDDINGS,
    TEXT_EMBEDDINGS,
)
from linernotes.warehouse.tables.catalogue import (
    ALBUM_LOOKUPS,
    PLAYLIST_FOLLOWERS,
    PLAYLIST_SNAPSHOTS,
    REFRESHES,
    TAGS,
    TRACK_ALIASES,
    TRACK_VALUES,
    TRACKS,
)
from linernotes.warehouse.tables.comparisons import COMPARISON_PREDICTIONS, COMPARISON_RUNS, COMPARISON_SCORES
from linernotes.warehouse.tables.deletions import DELETIONS
from linernotes.warehouse.tables.feeds import FEED_FILES
from linernotes.warehouse.tables.profiles import CAPTION_ISSUES, DATASET, PLAYLIST_PROFILES
from linernotes.warehouse.tables.reviews import CAPTION_REVIEWS
from linernotes.warehouse.tables.training import (
    EDITOR_SCORES,
    PREDICTIONS,
    SCORES,
    SUGGESTED_CAPTIONS,
    TRAINING_EPOCHS,
    TRAINING_RUNS,
    TRAINING_SETS,
)
from linernotes.warehouse.tables.vectors import AUDIO_EMBEDDINGS, PREVIEWS, TAG_EMBEDDINGS

FORMAT_VERSION = 3

# In the order of writing: a row refers only to rows of tables above its own.
TABLES = (
    DELETIONS,
    TRACKS,
    TRACK_ALIASES,
    TAGS,
    TRACK_VALUES,
    ALBUM_LOOKUPS,
    PLAYLIST_FOLLOWERS,
    PLAYLIST_SNAPSHOTS,
    FEED_FILES,
    REFRESHES,
    CAPTION_REVIEWS,
    AUDIO_EMBEDDINGS,
    PREVIEWS,
    TAG_EMBEDDINGS,
    DATASET,
    ARTIST_NOTES,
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
