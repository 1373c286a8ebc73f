"""Takes a feed's new and changed files. Each is stored before it is recorded, so a kill only repeats one."""

import hashlib
import logging
import shutil
import tempfile
import time
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.feeds.ledger import Known, Outcome, outcomes, unread
from linernotes.pipelines.feeds.listing import S3, FeedFile, fingerprint_of, finished, list_files
from linernotes.pipelines.feeds.reading import stage_file
from linernotes.pipelines.refresh.tally import Refresh
from linernotes.runtime.causes import one_line
from linernotes.runtime.paths import path_from_text
from linernotes.settings.feeds import FeedOptions
from linernotes.warehouse.tables import FEED_FILES, REFRESHES

log = logging.getLogger("linernotes")

_LONGEST_WAIT_SECONDS = 10


def refresh_feed(home: Home, feed: FeedOptions, max_loss: float) -> Refresh:
    """Stores what is new in the feed, and records how that went. A `max_loss` of 1 takes blocked files."""
    store, taken, changed, failure = home.store, [], 0, None
    with store.lock(f"feed-{feed.name}"), tempfile.TemporaryDirectory(prefix="linernotes-") as scratch:
        known = outcomes(store, feed.name)
        for each in known.values():
            each.fingerprint = None if max_loss >= 1 and each.status == "blocked" else each.fingerprint
        try:
            due, present = _find(home, feed, known, Path(scratch))
        except (LinernotesError, OSError) as error:
            due, present, failure = [], set(known), one_line(error)
        for file in due:
            outcome, count = _take(home, feed, file, known.get(file.path), Path(scratch), max_loss)
            if outcome:
                store.append(FEED_FILES, FEED_FILES.rows([asdict(outcome)]))
                taken.append(outcome)
                changed += count
        gone = [each for each in known.values() if each.detail and each.path not in present]
        ended = (replace(each, status="removed", detail=None, fingerprint=None) for each in gone)
        store.append(FEED_FILES, FEED_FILES.rows(map(asdict, ended)))
    counts = Counter(each.status for each in taken)
    good = "idle" if not counts["ok"] else "partial" if counts["bad"] else "ok"
    status = "failed" if failure else "blocked" if counts["blocked"] else good
    detail = failure or " ".join([each.detail for each in taken if each.detail][:3]) or None
    if detail:
        log.warning("The feed %s: %s", feed.name, detail)
    refused = len(taken) - counts["ok"]
    refresh = Refresh(feed.name, "playlists", status, detail, counts["ok"], refused, changed)
    store.append(REFRESHES, REFRESHES.rows([asdict(refresh)]))
    return refresh


def _find(home: Home, feed: FeedOptions, known: Known, scratch: Path) -> tuple[list[FeedFile], set[str]]:
    """The files to take now, and the paths of all."""
    if feed.query:
        from linernotes.pipelines.feeds.database import save_result

        save_result(feed, scratch / f"{feed.name}.csv")
        return [FeedFile("query", "", time.time(), "")], {"query"}
    files = list_files(home, feed)
    # Whoever drops a file and starts a run expects it to be taken.
    waits = [each.written + feed.settle_seconds - time.time() for each in unread(files, known)]
    if soon := [wait for wait in waits if 0 < wait <= _LONGEST_WAIT_SECONDS]:
        time.sleep(max(soon))
        files = list_files(home, feed)
    return finished(unread(files, known), feed), {each.path for each in files}


def _take(
    home: Home, feed: FeedOptions, file: FeedFile, last: Outcome | None, scratch: Path, max_loss: float
) -> tuple[Outcome | None, int]:
    """Stores a good file. Returns its outcome, or None if it changed meanwhile, and how much was new."""
    outcome, staged = Outcome(feed.name, file.path, file.date, "bad"), None
    is_remote = file.path.startswith(S3)
    copy = scratch / Path(file.path).name if is_remote else path_from_text(file.path)
    copy = scratch / f"{feed.name}.csv" if feed.query else copy
    try:
        if is_remote:
            with home.store.layout.storage.open_on_s3(file.path) as remote, copy.open("wb") as local:
                shutil.copyfileobj(remote, local, 2**23)
        with copy.open("rb") as content:
            checksum = hashlib.file_digest(content, "sha256").hexdigest()
        outcome = replace(outcome, fingerprint=file.fingerprint, checksum=checksum)
        if last and (last.status, last.checksum) == ("ok", checksum):
            return replace(outcome, status="ok", observed_at=file.date if feed.query else last.observed_at), 0
        staged, date, loss = stage_file(home.store, feed, file, copy, max_loss)
        outcome = replace(outcome, observed_at=date, status="blocked" if loss else "ok", detail=loss)
    except OSError as error:
        outcome = replace(outcome, detail=one_line(error), fingerprint=None)
    except LinernotesError as error:
        outcome = replace(outcome, detail=one_line(str(error).replace(str(copy), file.path)))
    finally:
        if is_remote:
            copy.unlink(missing_ok=True)
    if feed.path and not is_remote and fingerprint_of(copy) != file.fingerprint:
        return None, 0
    if outcome.detail and file.path not in outcome.detail:
        outcome = replace(outcome, detail=f"{file.path}: {outcome.detail}")
    return outcome, staged.store(home.store).playlists if staged and outcome.status == "ok" else 0
