"""What Prometheus scrapes: how requests fare, and how old each source's playlists are."""

import time

from prometheus_client import CollectorRegistry, Gauge, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linernotes.warehouse.store import Store

_AGES = """SELECT source, coalesce($1 - epoch(max(stored_at) FILTER (status IN ('ok', 'partial'))), 'inf')
    FROM refreshes WHERE work = 'playlists' GROUP BY source"""
_TIMES = Histogram("linernotes_request_seconds", "Seconds taken to answer a request.", ("route", "status"))


def timed(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await app(scope, receive, note_status)
        finally:  # by route and not by path, or each made-up path would add a series
            route = getattr(scope.get("route"), "path", "other")
            _TIMES.labels(route, status).observe(time.perf_counter() - started)

    return answer


def scrape(store: Store) -> bytes:
    registry = CollectorRegistry()
    about = "Seconds since a source's last good refresh. Infinite if all have failed."
    ages = Gauge("linernotes_refresh_age_seconds", about, ("source",), registry=registry)
    # With this table alone, the connection outlasts commits to the others.
    versions = {name: at for name, at in store.layout.versions().items() if name == "refreshes"}
    with store.connect(versions) as db:
        for source, age in db.execute(_AGES, [time.time()]).fetchall():
            ages.labels(source).set(age)
    return generate_latest() + generate_latest(registry)
