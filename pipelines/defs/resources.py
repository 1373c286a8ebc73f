"""What assets are given to work with."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import dagster as dg
from pydantic import PrivateAttr

from linernotes.home import Home
from linernotes.warehouse.publisher import Publisher


class HomeResource(dg.ConfigurableResource):
    """The home whose settings and tables a run uses."""

    path: str

    _home: Home | None = PrivateAttr(None)
    _publisher: Publisher = PrivateAttr()

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["HomeResource"]:
        """Holds the lock by which others can tell that this run's process is alive."""
        store = self.open().store
        lock = store.lock(f"run-{context.run.run_id if context.run else 'none'}")
        try:
            with lock, closing(Publisher(store)) as self._publisher:
                yield self
        finally:
            Path(lock.lock_file).unlink(missing_ok=True)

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
                self._publisher.soon()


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
