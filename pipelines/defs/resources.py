"""What steps are given to work with."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import dagster as dg
from pydantic import PrivateAttr

from linernotes.errors import LinernotesError
from linernotes.home import Home
from linernotes.pipelines.asset_state.changes import report_settings
from linernotes.pipelines.asset_state.names import OWN_JOB_TAG, Names
from linernotes.pipelines.dagster_instance.liveness import showing_life
from linernotes.pipelines.dagster_instance.timetable import check_timetable
from linernotes.pipelines.sources.services.clients import Services
from linernotes.settings.file import Settings
from linernotes.warehouse.store import Store


def open_checked(path: Path | str) -> Home:
    """Opens the home and checks its schedules. Raises `SettingsMistake` for a wrong setting."""
    home = Home(path)
    check_timetable(home.settings_file, home.settings.refresh)
    return home


class HomeResource(dg.ConfigurableResource):
    """The home whose settings and tables a run uses."""

    path: str
    alone: bool = False
    """Whether the code location has only our definitions, so that each of its runs is ours."""

    key_prefix: list[str] = []  # noqa: RUF012

    _services: Services | None = PrivateAttr(None)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["HomeResource"]:
        """Holds the lock that shows that the run is alive, unless the run has other people's steps."""
        run = context.run
        is_ours = run and (self.alone or OWN_JOB_TAG in run.tags)
        if context.instance:
            with suppress(LinernotesError, OSError):  # the first step fails with the cause
                report_settings(self.settings, context.instance, self.names)
        with showing_life(Store(Path(self.path)), run.run_id) if run and is_ours else nullcontext():
            yield self

    def services(self) -> Services:
        """The home's clients, and through them the home. Settings are read once per process."""
        if self._services is None:
            self._services = Services(open_checked(self.path))
        return self._services

    def open(self) -> Home:
        return self.services().home

    @property
    def store(self) -> Store:
        return self.open().store

    @property
    def settings(self) -> Settings:
        return self.open().settings

    @property
    def names(self) -> Names:
        return Names(tuple(self.key_prefix))


class AuditRequest(dg.ConfigurableResource):
    """What a run audits: a file, by absolute path, or else the playlists. The fields are `audit`'s flags."""

    file: str = ""
    audio_features: str = ""
    audio: str = ""
    columns: dict[str, str] = {}  # noqa: RUF012
    keywords: str = ""
    name: str = ""
    by: str = ""
    is_wanted: bool = False
    """Whether the run names an asset of the audit, and so may download its model."""

    def name_in(self, settings: Settings) -> str:
        of_file = Path(Path(self.file).name.removesuffix(".gz")).stem
        return self.name or of_file or f"playlists by {self.by or settings.audit.playlists_by}"
