"""What is wrong with a home's refreshes, and telling the webhook once about each thing."""

import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
from pydantic import TypeAdapter, ValidationError

from linernotes.errors import SettingsMistake
from linernotes.home import SETTINGS_FILE, Home, locate_home
from linernotes.pipelines.asset_state.asset_rows import ROWS
from linernotes.pipelines.asset_state.failures import standing_failures
from linernotes.pipelines.asset_state.names import Names
from linernotes.pipelines.dagster_instance.instance import explaining_damage
from linernotes.pipelines.sources.services.clients import Services
from linernotes.pipelines.sources.services.http import ServiceError, ServiceSession
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.causes import one_line
from linernotes.runtime.digest import digest
from linernotes.settings.services import NetworkOptions
from linernotes.warehouse.queries import records, scalar
from linernotes.warehouse.store import Store

log = logging.getLogger("linernotes")

WEBHOOK_VARIABLE = "LINERNOTES_WEBHOOK_URL"
_LAST_GOOD_OR_FIRST = """SELECT coalesce(max(stored_at) FILTER (status IN ('ok', 'partial')), min(stored_at))
    FROM refreshes WHERE source = ? AND work = 'playlists'"""


@dataclass(frozen=True)
class Problem:
    key: str
    """The same for as long as it is the same incident."""
    kind: str
    asset: str
    text: str


def find_problems(home: Home, instance: dg.DagsterInstance, names: Names) -> list[Problem]:
    with explaining_damage(home):
        failures = standing_failures(home.store, instance, names)
    problems = [
        Problem(_key(home.path, failure.cause, failure.run_id), "failed", asset, failure.cause)
        for asset, failure in failures.items()
    ]
    asset_of_work = {rows.work: asset for asset, rows in ROWS.items()}
    feeds = [feed.name for feed in home.settings.feeds]
    with home.store.connect() as db:
        refused = "FROM feed_files WHERE status IN ('bad', 'blocked') AND source IN ? ORDER BY source, path"
        for file in records(db, refused, feeds):
            problems = [p for p in problems if not p.text.startswith(f"no_mass_loss: {file['detail']}")]
            text = f"The feed {file['source']} has a {file['status']} file. {file['detail']}"
            problems.append(Problem(digest(text, file["checksum"]), "failed", "playlists", text))
        latest = "SELECT DISTINCT ON (source, work) * FROM refreshes ORDER BY source, work, stored_at DESC"
        for last in records(db, latest):
            source, asset = last["source"], asset_of_work[last["work"]]
            is_enabled = source in feeds or getattr(getattr(home.settings, source, None), "enabled", False)
            faults = ("failed",) if source in feeds else ("failed", "blocked")  # files are named above
            if last["status"] in faults and asset not in failures and is_enabled:
                text = f"Fetching {last['work']} from {source} failed: {last['detail']}"
                problems.append(Problem(f"{source}:{last['stored_at']}", "failed", asset, text))
        configured_at = datetime.fromtimestamp(home.settings_file.stat().st_mtime, UTC)
        patience = timedelta(hours=home.settings.refresh.overdue_after_hours)
        for name in (*(service.name for service in Services(home).playlist_services), *feeds):
            since = scalar(db, _LAST_GOOD_OR_FIRST, name) or configured_at
            if datetime.now(UTC) - since.replace(tzinfo=UTC) > patience:
                text = (
                    f"The refresh from {name} is overdue: none has succeeded since {since:%Y-%m-%d %H:%M} UTC"
                )
                problems.append(Problem(f"{name}:overdue:{since}", "overdue", "playlists", text))
    return problems


def post_new_problems(home: Home, instance: dg.DagsterInstance, names: Names) -> int:
    """Posts new problems to the webhook, and returns how many. One that it refuses is tried next time."""
    if not os.environ.get(WEBHOOK_VARIABLE):
        return 0
    return _post_once(home.path, lambda: find_problems(home, instance, names), are_all=True)


@contextmanager
def posting_mistakes(path: Path | str | None) -> Iterator[None]:
    """Posts a mistake in a home's settings that ends the block."""
    try:
        yield
    except SettingsMistake as mistake:
        if os.environ.get(WEBHOOK_VARIABLE):
            home, cause = locate_home(path), one_line(mistake)
            _post_once(
                home, lambda: [Problem(_key(home, cause), "failed", "playlists", cause)], are_all=False
            )
        raise


def _key(home: Path, cause: str, run_id: str = "") -> str:
    """The key by which a problem is posted once. A mistake in the settings has the same key in every run."""
    return digest(cause, "" if cause.startswith(str(home / SETTINGS_FILE)) else run_id)


def _post_once(home: Path, find: Callable[[], list[Problem]], are_all: bool) -> int:
    record = home / "alerts.json"
    if not (store := Store(home)).is_writable:  # with no record, each would be posted again and again
        return 0
    with store.lock("alerts"):
        problems = {problem.key: problem for problem in find()}
        posted = _posted(record)
        new = [key for key, problem in problems.items() if key not in posted and _post(home, problem)]
        write_atomically(record, json.dumps([*(posted & set(problems) if are_all else posted), *new]))
    return len(new)


def _posted(record: Path) -> set[str]:
    try:
        return TypeAdapter(set[str]).validate_json(record.read_bytes())
    except FileNotFoundError:
        return set()
    except ValidationError:
        log.warning("%s was damaged and is written again. An alert may be posted a second time", record)
        return set()


def _post(home: Path, problem: Problem) -> bool:
    # Chat services read `text`, and take <…> in it for a mention or a link.
    text = f"Linernotes: {problem.text}".replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    body = {
        "text": text,
        "kind": problem.kind,
        "asset": problem.asset,
        "cause": problem.text,
        "home": str(home),
    }
    url, network = os.environ[WEBHOOK_VARIABLE], NetworkOptions(attempts=2, timeout_seconds=5)
    try:
        with ServiceSession("The webhook", url.__eq__, network) as session:
            if (status := session.post(url, json=body).status_code) >= 300:
                raise ServiceError(f"The webhook answered HTTP {status}")
    except ServiceError as error:
        log.warning("%s", error)
        return False
    return True
