"""The routes."""

import asyncio
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import duckdb
import pyarrow as pa
from fastapi import FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic_core import to_json

from linernotes.captioner import Captioner
from linernotes.errors import LinernotesError
from linernotes.feature_store import FeatureStore
from linernotes.home import Home
from linernotes.pipelines.review.decisions import DecidedMeanwhile
from linernotes.runtime.causes import complaint, one_line, plain_cause
from linernotes.server.bodies import (
    LONGEST_TEXT,
    MOST_RESULTS,
    CaptionsRequest,
    PlaylistsRequest,
    Refusal,
    Rows,
    TracksRequest,
)
from linernotes.server.desk import desk_routes
from linernotes.server.guard import Guard, refusal
from linernotes.server.metrics import scrape, timed
from linernotes.server.readers import following
from linernotes.warehouse.layout import DamagedFile

Words = Annotated[str, Query(max_length=LONGEST_TEXT)]
Count = Annotated[int, Query(ge=1, le=MOST_RESULTS)]
# The first that an error is a kind of counts.
_STATUSES = {DecidedMeanwhile: 409, DamagedFile: 503, LinernotesError: 400, OSError: 503, duckdb.Error: 503}


def create_app(home: Path, token: str, with_desk: bool = False) -> FastAPI:
    here, store, captioner = following(Home, home), following(FeatureStore, home), following(Captioner, home)
    store()  # what is not a home is refused before the port opens
    # Slow requests wait here and not in a thread, so that they cannot keep features waiting.
    searching, captioning = asyncio.Lock(), asyncio.Lock()
    app = FastAPI(
        title="Linernotes",
        version=version("linernotes"),
        docs_url=None,  # both pages load scripts from another host
        redoc_url=None,
        responses={"4XX": {"model": Refusal}},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _bad_shape, **dict.fromkeys(_STATUSES, _refused)},
    )
    app.add_middleware(Guard, token=token)
    app.add_middleware(timed)
    if with_desk:
        app.include_router(desk_routes(home))

    @app.post("/tracks/features", response_model=Rows)
    def track_features(asked: TracksRequest) -> Response:
        """A row per id, in the order given. What a track lacks is null."""
        return _table(store().track_features(asked.track_ids, as_of=asked.as_of))

    @app.post("/playlists/features", response_model=Rows)
    def playlist_features(asked: PlaylistsRequest) -> Response:
        """A row per playlist that exists, or existed at `as_of`, in the order given."""
        return _table(store().playlist_features(asked.playlist_ids, source=asked.source, as_of=asked.as_of))

    @app.get("/tracks/similar", response_model=Rows)
    def similar_tracks(track_id: Words, k: Count = 10) -> Response:
        """The tracks that are most like one, the nearest first."""
        return _table(store().similar_tracks(track_id, k))

    @app.get("/search", response_model=Rows)
    async def search_playlists(text: Words, k: Count = 10) -> Response:
        """Playlists for a text, the best first: `source`, `playlist_id`, `title` and `similarity`."""
        async with searching:
            return await run_in_threadpool(lambda: _table(store().search_playlists(text, k)))

    @app.post("/captions", response_model=Rows)
    async def caption(asked: CaptionsRequest) -> Response:
        """Captions for the tracks, the best first: `title`, `description`, `confidence` and `evidence`."""
        tracks = [track.model_dump(exclude_none=True) for track in asked.tracks]
        async with captioning:
            captions = await run_in_threadpool(
                lambda: captioner().caption(tracks, n=asked.n, title=asked.title, hint=asked.hint)
            )
        return _rows([vars(each) for each in captions])

    @app.get("/approved_captions", response_model=Rows)
    def approved_captions() -> Response:
        """The captions that editors approved, as in the view of that name."""
        with here().store.connect() as db:
            return _table(db.sql("FROM approved_captions ORDER BY ALL").to_arrow_table())

    @app.get("/health", response_model=dict[str, str])
    def health() -> Response | dict[str, str]:
        """Answers 503 with the cause if the settings cannot be read, or a table has lost commits."""
        try:
            store()
            for name in (layout := here().store.layout).versions():
                layout.check_log(name)
        except LinernotesError as error:
            return refusal(503, one_line(error))
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    def metrics() -> Response:
        """Request times and the age of each source's last good refresh, for Prometheus."""
        return Response(scrape(here().store), media_type=CONTENT_TYPE_LATEST)

    if token:
        described = app.openapi()
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{"token": []}]
    return app


def _table(table: pa.Table) -> Response:
    for at, field in enumerate(table.schema):
        if pa.types.is_timestamp(field.type):  # JavaScript reads a time without a zone as local
            table = table.set_column(at, field.name, table[at].cast(pa.timestamp(field.type.unit, "UTC")))
    return _rows(table.to_pylist(maps_as_pydicts="lossy"))


def _rows(rows: list[dict[str, Any]]) -> Response:
    return Response(to_json({"rows": rows}, inf_nan_mode="null"), media_type="application/json")


async def _refused(_: Request, error: Exception) -> Response:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return refusal(status, (status == 503 and plain_cause(error)) or one_line(error))


async def _bad_shape(_: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    if problem["type"] == "json_invalid" or isinstance(problem.get("input"), bytes):
        return refusal(422, "The body must be JSON, sent with `Content-Type: application/json`")
    place = ".".join(map(str, problem["loc"][1:] or problem["loc"]))
    return refusal(422, f"`{place[:100]}`: {complaint(problem)}")
