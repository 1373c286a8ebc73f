"""Audio and tags, and their vectors."""

import logging
from collections import Counter
from typing import Any

import dagster as dg

from linernotes.features.audio.descriptors import chosen_descriptors
from linernotes.features.profiles.noted_artists import update_artist_notes
from linernotes.features.profiles.stored import update_profiles
from linernotes.features.tags.embedding import embed_new_words
from linernotes.models.runs.caption_issues import find_caption_issues
from linernotes.pipelines.asset_state.changes import setting
from linernotes.pipelines.asset_state.contents import ask
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.pipelines.defs.steps import step
from linernotes.pipelines.refresh.albums import look_up_albums
from linernotes.pipelines.refresh.aliases import match_tracks
from linernotes.pipelines.refresh.audio_sources import audio_source
from linernotes.pipelines.refresh.audio_values import Described, describe_embedded_tracks
from linernotes.pipelines.refresh.previews import embed_missing_tracks
from linernotes.pipelines.sources.services.clients import REQUEST_THREADS
from linernotes.runtime.digest import digest
from linernotes.runtime.threads import map_in_threads
from linernotes.warehouse import tables

log = logging.getLogger("linernotes")

_CAPTIONS = ("dataset", "caption_reviews")
"""What an editor's decision changes. It can only alter which tracks are embedded first."""


@dg.asset(deps=["dataset"], pool="services")
@step(always=True)
def track_aliases(home: HomeResource) -> dg.MaterializeResult:
    """Spotify's and imported tracks, matched to Deezer's by ISRC or by artist, title and length."""
    settings, tried = home.settings, Counter[str]()
    if settings.deezer.enabled:
        tried = match_tracks(home.store, home.services().deezer, settings.refresh.misses_before())
    return dg.MaterializeResult(metadata={f"new_{method}": count for method, count in tried.items()})


class AudioConfig(dg.Config):
    """A backfill measures the tracks that were embedded without values. It may download previews again."""

    backfill: bool = False


def _audio_files(_: dg.AssetExecutionContext, home: HomeResource) -> list[str] | None:
    """The fingerprints of the tracks' own audio files. None if a service or a retry is due."""
    here = home.open()
    if home.settings.deezer.enabled or ask(here, "SELECT 1 FROM previews WHERE status = 'retry' LIMIT 1"):
        return None
    tracks = ask(here, "SELECT track_id, audio_path FROM tracks WHERE audio_path != '' ORDER BY track_id")

    def fingerprints(start: int) -> str:
        sources = (audio_source(here, track, None) for track in tracks[start : start + 256])
        return digest([source and source.fingerprint for source in sources])

    return sorted(map_in_threads(fingerprints, range(0, len(tracks), 256), REQUEST_THREADS))


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            "previews",
            deps=["playlists", "dataset", "track_aliases", setting("audio")],
            description="Whether each track's audio could be had and, if not, why.",
        ),
        dg.AssetSpec(
            "audio_embeddings",
            deps=["previews", setting("audio")],
            kinds={"numpy"},
            description="One vector per track, from the first 30 s of its audio, with its tempo and key.",
        ),
    ],
    pool="services",
)
@step(ignores=_CAPTIONS, outside=_audio_files)
def audio(home: HomeResource, config: AudioConfig) -> tuple[dg.MaterializeResult, dg.MaterializeResult]:
    """Audio streams through one step: it is fetched, decoded, embedded, described and let go."""
    here, described = home.open(), Described()
    here.check_encoders()
    _, *own = chosen_descriptors(here.settings.audio.descriptors)
    # Before embedding, so that a backfill does not try again what has just failed.
    describe_embedded_tracks(home.services(), described, config.backfill)
    due = here.settings.refresh.misses_before()
    tried = embed_missing_tracks(home.services(), due, described, config.backfill)
    if failed := tried.total() - tried["ok"]:
        log.warning("%d of %d clips gave no vector: the `previews` view says why", failed, tried.total())
    described.warn()
    details: dict[str, Any] = {
        "new_vectors": tried["ok"],
        "encoder": here.audio_encoder.version,
        "new_described": described.tracks or None,
        "descriptors": " ".join(each.provider for each in own) or None,
        "failed": "; ".join(f"{name} on {count}" for name, count in described.faults.items()) or None,
    }
    previews: Any = dg.MaterializeResult(
        asset_key="previews", metadata={f"new_{k}": n for k, n in tried.items()}
    )
    return previews, dg.MaterializeResult(asset_key="audio_embeddings", metadata=details)


@dg.asset(deps=["playlists", "dataset", "track_aliases"], pool="services")
@step(always=True)
def track_tags(home: HomeResource) -> dg.MaterializeResult:
    """Each track's tags: imported ones, and its album's from Discogs or else from Deezer."""
    answered = look_up_albums(home.store, home.services(), home.settings.refresh.misses_before())
    return dg.MaterializeResult(metadata={f"{name}_lookups": count for name, count in answered.items()})


@dg.asset(deps=["track_tags", setting("tags")])
@step(ignores=_CAPTIONS)
def tag_embeddings(home: HomeResource) -> dg.MaterializeResult:
    """One vector per distinct tag word."""
    here = home.open()
    here.check_encoders()
    with here.store.connect() as db:
        rows = embed_new_words(db, here.tag_encoder, here.encoders.audio_tags)
    return dg.MaterializeResult(
        metadata={
            "new_words": here.store.append(tables.TAG_EMBEDDINGS, rows),
            "encoder": here.tag_encoder.version,
        }
    )


@dg.asset(deps=["playlists", "track_tags", "audio_embeddings"])
@step(ignores=_CAPTIONS)
def playlist_profiles(home: HomeResource) -> dg.MaterializeResult:
    """What can truly be said of each playlist: its genres, decades, artists, themes and feel."""
    update_artist_notes(home.store)
    return dg.MaterializeResult(metadata={"new_profiles": update_profiles(home.store)})


@dg.asset(deps=["playlist_profiles"])
@step(ignores=_CAPTIONS)
def caption_issues(home: HomeResource) -> dg.MaterializeResult:
    """Published captions that name an artist, a genre or a decade which their tracks do not support."""
    return dg.MaterializeResult(metadata={"playlists": find_caption_issues(home.store)})
