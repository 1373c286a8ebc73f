"""Audio and tags, and their vectors."""

import logging
from collections import Counter

import dagster as dg

from linernotes.features.audio.descriptors import chosen_descriptors
from linernotes.features.profiles.noted_artists import update_artist_notes
from linernotes.features.profiles.stored import update_profiles
from linernotes.features.tags.embedding import embed_new_words
from linernotes.models.runs.caption_issues import find_caption_issues
from linernotes.pipelines.defs.catalogue.assets import DATASET, PLAYLISTS
from linernotes.pipelines.defs.steps import Made, Work, makes
from linernotes.pipelines.operations.asset import Asset
from linernotes.pipelines.operations.contents import Rows, share
from linernotes.pipelines.refresh.albums import look_up_albums
from linernotes.pipelines.refresh.aliases import match_tracks
from linernotes.pipelines.refresh.descriptions import Described, describe_embedded_tracks
from linernotes.pipelines.refresh.previews import embed_missing_tracks
from linernotes.warehouse import tables
from linernotes.warehouse.checks import FINITE_VECTORS

log = logging.getLogger("linernotes")

_PER_TRACK = "/ nullif((SELECT count(*) FROM tracks), 0)"
_ITS_ENCODER = "the encoder in the settings"

TRACK_ALIASES = Asset(
    "track_aliases",
    "Spotify's and imported tracks, matched to Deezer's by ISRC or by artist, title and length.",
    deps=[DATASET],
    rows=Rows(
        "track_aliases",
        "track_id, same_as, method",
        coverage=("avg((same_as IS NOT NULL)::INT)", "tracks matched"),
    ),
    tables=[tables.TRACK_ALIASES],
    work="matches",
)
PREVIEWS = Asset(
    "previews",
    "Whether each track's audio could be had and, if not, why.",
    deps=[PLAYLISTS, DATASET, TRACK_ALIASES],
    rows=Rows(
        "previews",
        "track_id, status, detail",
        coverage=(f"count(*) FILTER (status = 'ok') {_PER_TRACK}", "tracks with audio"),
    ),
    tables=[tables.PREVIEWS, tables.TRACK_VALUES],
    work="previews",
)
AUDIO_EMBEDDINGS = Asset(
    "audio_embeddings",
    "One vector per track, from the first 30 s of its audio. Its tempo, key and other values come with it.",
    deps=[PREVIEWS],
    kinds=["deltalake", "numpy"],
    rows=Rows(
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
    ),
    tables=[tables.AUDIO_EMBEDDINGS],
    rules=[FINITE_VECTORS],
)
TRACK_TAGS = Asset(
    "track_tags",
    "Each track's tags: imported ones, and its album's from Discogs or else from Deezer.",
    deps=[PLAYLISTS, DATASET, TRACK_ALIASES],
    rows=Rows(
        "track_tags",
        "track_id, kind, tag, provider",
        coverage=(f"count(DISTINCT track_id) FILTER (provider != 'audio') {_PER_TRACK}", "tracks tagged"),
        # The audio network's tags come with `audio_embeddings`, which may run before this asset or after it.
        versioned=("track_tags WHERE provider != 'audio'",),
    ),
    tables=[tables.TAGS, tables.ALBUM_LOOKUPS],
    work="albums",
)
TAG_EMBEDDINGS = Asset(
    "tag_embeddings",
    "One vector per distinct tag word.",
    deps=[TRACK_TAGS],
    rows=Rows(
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
    ),
    tables=[tables.TAG_EMBEDDINGS],
    rules=[FINITE_VECTORS],
)
PLAYLIST_PROFILES = Asset(
    "playlist_profiles",
    "What can truly be said of each playlist: its genres, decades, artists, themes and feel.",
    deps=[PLAYLISTS, TRACK_TAGS, AUDIO_EMBEDDINGS],
    rows=Rows(
        "playlist_profiles",
        "playlist_id, lead_genres, lead_artists[:3] AS lead_artists, "
        "[f.name FOR f IN feel IF f.share > 0.7] AS feel",
        coverage=("avg((len(lead_genres) > 0)::INT)", "playlists with a clear genre"),
    ),
    tables=[tables.PLAYLIST_PROFILES, tables.ARTIST_NOTES],
)
CAPTION_ISSUES = Asset(
    "caption_issues",
    "Published captions that name an artist, a genre or a decade which their tracks do not support.",
    deps=[PLAYLIST_PROFILES],
    rows=Rows("caption_issues", "playlist_id, claim, reason"),
    tables=[tables.CAPTION_ISSUES],
)


@makes(TRACK_ALIASES, code=["pipelines.refresh.aliases", "pipelines.sources.services"], pool="services")
def track_aliases(work: Work) -> Made:
    settings, tried = work.home.settings, Counter[str]()
    if settings.deezer.enabled:
        tried = match_tracks(work.home.store, work.services.deezer, settings.refresh.misses_before())
    return Made({f"new_{method}": count for method, count in tried.items()})


class AudioConfig(dg.Config):
    """A backfill measures the tracks that were embedded without values. It may download previews again."""

    backfill: bool = False


@makes(
    PREVIEWS,
    AUDIO_EMBEDDINGS,
    code=["pipelines.refresh.previews", "pipelines.refresh.descriptions", "features.audio"],
    pool="services",
    config=AudioConfig,
)
def audio(work: Work, config: AudioConfig) -> list[Made]:
    """Audio streams through one step: it is fetched, decoded, embedded, described and let go."""
    home, described = work.home, Described()
    home.check_encoders()
    _, *own = chosen_descriptors(home.settings.audio.descriptors)
    # Before embedding, so that a backfill does not try again what has just failed.
    describe_embedded_tracks(work.services, described, config.backfill)
    due = home.settings.refresh.misses_before()
    tried = embed_missing_tracks(work.services, due, described, config.backfill)
    if failed := tried.total() - tried["ok"]:
        log.warning("%d of %d clips gave no vector: the `previews` view says why", failed, tried.total())
    described.warn()
    details = {
        "new_vectors": tried["ok"],
        "encoder": home.audio_encoder.version,
        "new_described": described.tracks or None,
        "descriptors": " ".join(each.provider for each in own) or None,
        "failed": "; ".join(f"{name} on {count}" for name, count in described.faults.items()) or None,
    }
    return [Made({f"new_{status}": count for status, count in tried.items()}), Made(details)]


@makes(TRACK_TAGS, code=["pipelines.refresh.albums", "pipelines.sources.services"], pool="services")
def track_tags(work: Work) -> Made:
    answered = look_up_albums(work.home.store, work.services, work.home.settings.refresh.misses_before())
    return Made({f"{name}_lookups": count for name, count in answered.items()})


@makes(TAG_EMBEDDINGS, code=["features.tags"])
def tag_embeddings(work: Work) -> Made:
    home = work.home
    home.check_encoders()
    with home.store.connect() as db:
        rows = embed_new_words(db, home.tag_encoder, home.encoders.audio_tags)
    return Made(
        {"new_words": home.store.append(tables.TAG_EMBEDDINGS, rows), "encoder": home.tag_encoder.version}
    )


@makes(PLAYLIST_PROFILES, code=["features.profiles"])
def playlist_profiles(work: Work) -> Made:
    update_artist_notes(work.home.store)
    return Made({"new_profiles": update_profiles(work.home.store)})


@makes(
    CAPTION_ISSUES,
    code=["models.runs.caption_issues", "models.captioners.checking"],
)
def caption_issues(work: Work) -> Made:
    return Made({"playlists": find_caption_issues(work.home.store)})


STEPS = (track_aliases, audio, track_tags, tag_embeddings, playlist_profiles, caption_issues)
