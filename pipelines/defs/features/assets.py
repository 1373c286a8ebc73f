"""Audio and tags, and their vectors."""

import logging
from collections import Counter
from collections.abc import Iterator

import dagster as dg

from linernotes.features.tags.embedding import embed_new_words
from linernotes.pipelines.defs.catalogue.assets import dataset
from linernotes.pipelines.defs.metadata import materialized
from linernotes.pipelines.defs.resources import HomeResource
from linernotes.pipelines.refresh.albums import look_up_albums
from linernotes.pipelines.refresh.aliases import match_tracks
from linernotes.pipelines.refresh.previews import embed_missing_tracks
from linernotes.warehouse.tables import TAG_EMBEDDINGS

log = logging.getLogger("linernotes")


@dg.asset(deps=[dataset], group_name="features", kinds={"deltalake"}, pool="services")
def track_aliases(home: HomeResource) -> dg.MaterializeResult:
    """Spotify's and imported tracks, matched to Deezer's by ISRC or by artist, title and length."""
    with home.working_on("track_aliases") as here:
        tried: Counter[str] = Counter()
        if here.settings.deezer.enabled:
            tried = match_tracks(here.store, here.services.deezer, here.settings.refresh.misses_before())
        return materialized(here, "track_aliases", **{f"new_{method}": n for method, n in tried.items()})


@dg.multi_asset(
    group_name="features",
    pool="services",
    specs=[
        dg.AssetSpec(
            "previews",
            deps=[dataset, track_aliases],
            kinds={"deltalake"},
            description="Whether each track's audio could be had and, if not, why.",
        ),
        dg.AssetSpec(
            "audio_embeddings",
            deps=["previews"],
            kinds={"deltalake", "numpy"},
            description="One vector per track, from the first 30 s of its audio.",
        ),
    ],
)
def audio(home: HomeResource) -> Iterator[dg.MaterializeResult]:
    """Audio streams through one step: it is fetched, decoded, embedded and let go."""
    with home.working_on("audio") as here:
        tried = embed_missing_tracks(here, here.settings.refresh.misses_before())
        if failed := tried.total() - tried["ok"]:
            log.warning("%d of %d clips gave no vector: the `previews` view says why", failed, tried.total())
        results = [
            materialized(here, "previews", **{f"new_{status}": count for status, count in tried.items()}),
            materialized(
                here, "audio_embeddings", new_vectors=tried["ok"], encoder=here.audio_encoder.version
            ),
        ]
    yield from results


@dg.asset(deps=[dataset, track_aliases], group_name="features", kinds={"deltalake"}, pool="services")
def track_tags(home: HomeResource) -> dg.MaterializeResult:
    """Each track's tags: imported ones, and its album's from Discogs or else from Deezer."""
    with home.working_on("track_tags") as here:
        answered = look_up_albums(here.store, here.services, here.settings.refresh.misses_before())
        return materialized(here, "track_tags", **{f"{name}_lookups": n for name, n in answered.items()})


@dg.asset(deps=[track_tags], group_name="features", kinds={"deltalake"})
def tag_embeddings(home: HomeResource) -> dg.MaterializeResult:
    """One vector per distinct tag word."""
    with home.working_on("tag_embeddings") as here, here.store.connect() as db:
        added = here.store.append(
            TAG_EMBEDDINGS, embed_new_words(db, here.tag_encoder, here.encoders.audio_tags)
        )
        return materialized(here, "tag_embeddings", new_words=added, encoder=here.tag_encoder.version)
