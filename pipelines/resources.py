"""What assets are given to work with."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from pydantic import PrivateAttr

from pipelines.home import Home


class HomeResource(dg.ConfigurableResource):
    """The home whose settings and tables a run uses."""

    path: str

    _home: Home | None = PrivateAttr(None)

    def open(self) -> Home:
        """Settings are read once per run."""
        if self._home is None:
            self._home = Home(self.path)
        return self._home

    @contextmanager
    def working_on(self, asset: str) -> Iterator[Home]:
        """One process at a time finds and fills an asset's gaps. What it stored is published after."""
        home = self.open()
        with home.store.lock(f"asset-{asset}"):
            try:
                yield home
            finally:
                home.store.publish()
