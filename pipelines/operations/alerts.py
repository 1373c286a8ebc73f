"""What is wrong with a home's refreshes, and telling the webhook once about each thing."""

import json
import logging
import os
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import dagster as dg

from linernotes.home import Home
from linernotes.pipelines.operations.failures import standing_failures
from linernotes.pipelines.sources.services.http import ServiceError, ServiceSession
from linernotes.runtime.atomic import write_atomically
from linernotes.warehouse.queries import records, scalar

log = logging.getLogger("linernotes")

WEBHOOK_VARIABLE = "LINERNOTES_WEBHOOK_URL"
_ASSET_OF_WORK = {
    "playlists": "playlists",
    "matches": "track_aliases",
    "previews": "previews",
    "albums": "track_tags",
}


@dataclass(frozen=True)
class Problem:
    key: str
    """The same for as long as it is the same incident."""
    kind: str
    asset: str
    text: str


def find_problems(home: Home, instance: dg.DagsterInstance) -> list[Problem]:
    problems = []
    failures = standing_failures(instance)
    for asset, failure in failures.items():
        problems.append(Problem(f"{failure.run_id}:{failure.step}", "failed", asset, failure.cause))
    with home.store.connect() as db:
        latest = "SELECT DISTINCT ON (source, work) * FROM refreshes ORDER BY source, work, stored_at DESC"
        for last in records(db, latest):
            source, asset = last["source"], _ASSET_OF_WORK[last["work"]]
            if (
                last["status"] in ("failed", "blocked")
                and asset not in failures
                and getattr(home.settings, source).enabled
            ):
                text = f"Fetching {last['work']} from {source} failed: {last['detail']}"
                problems.append(Problem(f"{source}:{last['stored_at']}", "failed", asset, text))
        for service in home.services.playlist_services:
            name, tried = service.name, "FROM refreshes WHERE source = ? AND work = 'playlists'"
            good = f"SELECT max(stored_at) {tried} AND status IN ('ok', 'partial')"
            first = f"SELECT min(stored_at) {tried}"
            since = scalar(db, good, name) or scalar(db, first, name) or _configured_at(home)
            hours = home.settings.refresh.overdue_after_hours
            if datetime.now(UTC) - since.replace(tzinfo=UTC) > timedelta(hours=hours):
                text = (
                    f"The refresh from {name} is overdue: none has succeeded since {since:%Y-%m-%d %H:%M} UTC"
                )
                problems.append(Problem(f"{name}:overdue:{since}", "overdue", "playlists", text))
    return problems


def post_new_problems(home: Home, instance: dg.DagsterInstance) -> int:
    """Returns how many were posted. One that the webhook did not take is offered again next time."""
    if not (url := os.environ.get(WEBHOOK_VARIABLE)):
        return 0
    record = home.path / "alerts.json"
    with home.store.lock("alerts"):
        problems = {problem.key: problem for problem in find_problems(home, instance)}
        posted = set(json.loads(record.read_bytes())) & set(problems) if record.exists() else set()
        new = [key for key, problem in problems.items() if key not in posted and _post(home, url, problem)]
        write_atomically(record, json.dumps([*posted, *new]))
    return len(new)


def _post(home: Home, url: str, problem: Problem) -> bool:
    # Chat services read `text`, and take <…> in it for a mention or a link.
    text = f"Linernotes: {problem.text}".replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    body = {
        "text": text,
        "kind": problem.kind,
        "asset": problem.asset,
        "cause": problem.text,
        "home": str(home.path),
    }
    network = home.settings.network.model_copy(update={"attempts": 2, "timeout_seconds": 5})
    try:
        with ServiceSession("The webhook", url.__eq__, network, inspect=lambda _: None) as session:
            if (status := session.post(url, json=body).status_code) >= 300:
                raise ServiceError(f"The webhook answered HTTP {status}")
    except ServiceError as error:
        log.warning("%s", error)
        return False
    return True


def _configured_at(home: Home) -> datetime:
    return datetime.fromtimestamp(home.settings_file.stat().st_mtime, UTC)
