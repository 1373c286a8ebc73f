"""What assets are given to work with."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Timer

import dagster as dg
from pydantic import PrivateAttr

from pipelines.home import Home

_PUBLISH_WITHIN_SECONDS = 10


class HomeResource(dg.ConfigurableResource):
    """The home whose settings and tables a run uses."""

    path: str

    _home: Home | None = PrivateAttr(None)
    _publisher: Timer | None = PrivateAttr(None)
    _publisher_is_due: bool = PrivateAttr(False)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["HomeResource"]:
        """Holds the lock by which others can tell that this run's process is alive."""
        lock = self.open().store.lock(f"run-{context.run.run_id if context.run else 'none'}")
        try:
            with lock:
                yield self
        finally:
            Path(lock.lock_file).unlink(missing_ok=True)
            if self._publisher:
                self._publisher.cancel()
                self.open().store.publish()

    def open(self) -> Home:
        """Settings are read once per run."""
        if self._home is None:
            self._home = Home(self.path)
        return self._home

    @contextmanager
    def working_on(self, asset: str) -> Iterator[Home]:
        """One process at a time finds and fills an asset's gaps. What it stored is published soon after."""
        home = self.open()
        with home.store.lock(f"asset-{asset}"):
            try:
                yield home
            finally:
                self._publish_soon()

    def _publish_soon(self) -> None:
        """Publishing takes longer than a small asset does, so those that end close together share it."""

        def publish() -> None:
            self._publisher_is_due = False
            with suppress(Exception):  # the end of the run tries again, and reports the cause
                self.open().store.publish()

        if not self._publisher_is_due:
            self._publisher_is_due = True
            self._publisher = Timer(_PUBLISH_WITHIN_SECONDS, publish)
            self._publisher.start()


class AuditRequest(dg.ConfigurableResource):
    """What a run audits: a file, by absolute path, or else the playlists. The fields are `audit`'s flags."""

    file: str = ""
    audio_features: str = ""
    audio: str = ""
    columns: dict[str, str] = {}  # noqa: RUF012
    keywords: str = ""
    name: str = ""
    by: str = ""

    def name_in(self, home: Home) -> str:
        of_file = Path(Path(self.file).name.removesuffix(".gz")).stem
        return self.name or of_file or f"playlists by {self.by or home.settings.audit.playlists_by}"
